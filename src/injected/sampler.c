/* A CPU-time timer for each thread, whose handler only copies registers and stack. Unwinding there would take
 * the loader's lock, and deadlock. */
#include "injected/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "injected/channel.h"

/* The kernel's ids for the calling thread's tick-counted CPU clocks: all time, and user time. */
enum { THREAD_TICKS_CLOCK = -4, THREAD_USER_TICKS_CLOCK = -3 };

/* Ours also serves the program's own handlers, in place of one that is too small. Untouched pages cost
 * nothing. */
enum { SIGNAL_STACK_BYTES = 1 << 20, LEAST_SIGNAL_STACK_BYTES = 16 << 10 };
/* Where the address space is limited, the signal stacks take at most this fraction of it. */
enum { SHARES_OF_ADDRESS_SPACE = 32 };

struct thread_clocks {
  int64_t cpu_ns;
  int64_t ticks_ns;
  int64_t user_ticks_ns;
};

static struct agent_channel* channel;
static struct sigaction program_action;
static pthread_key_t thread_end_key;
static uint32_t unload_count;
static size_t all_signal_stacks_bytes;

static _Thread_local struct thread_clocks sampled;
static _Thread_local int64_t first_sample_ns;
static _Thread_local timer_t timer;
static _Thread_local bool has_timer;
static _Thread_local stack_t own_stack;
static _Thread_local stack_t program_stack;

static int64_t read_clock_ns(clockid_t clock) {
  struct timespec time = {0, 0};
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static struct thread_clocks read_thread_clocks(void) {
  return (struct thread_clocks){read_clock_ns(CLOCK_THREAD_CPUTIME_ID), read_clock_ns(THREAD_TICKS_CLOCK),
                                read_clock_ns(THREAD_USER_TICKS_CLOCK)};
}

static struct agent_slot* claim_slot(enum agent_message message) {
  for (uint32_t index = 0; index < channel->slot_count; ++index) {
    struct agent_slot* slot = agent_slots(channel) + index;
    uint32_t expected = AGENT_SLOT_FREE;
    if (__atomic_load_n(&slot->state, __ATOMIC_RELAXED) != expected ||
        !__atomic_compare_exchange_n(&slot->state, &expected, AGENT_SLOT_WRITING, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED)) {
      continue;
    }
    slot->time_ns = read_clock_ns(CLOCK_MONOTONIC);
    slot->message = message;
    slot->pid = getpid();
    slot->data_bytes = 0;
    if (syscall(SYS_prctl, PR_GET_NAME, slot->name, 0, 0, 0) != 0) slot->name[0] = 0;
    return slot;
  }
  return NULL;
}

static void publish(struct agent_slot* slot) {
  __atomic_store_n(&slot->state, AGENT_SLOT_READY, __ATOMIC_RELEASE);
}

static uintptr_t stack_pointer_of(const mcontext_t* registers) {
#if defined(__x86_64__)
  return (uintptr_t)registers->gregs[REG_RSP];
#else
  return (uintptr_t)registers->sp;
#endif
}

static void take_sample(const mcontext_t* registers) {
  const struct thread_clocks before = sampled;
  sampled = read_thread_clocks();
  const int64_t ran_ns = sampled.cpu_ns - before.cpu_ns;
  const int64_t cpu_ns = ran_ns > first_sample_ns ? ran_ns : first_sample_ns;
  first_sample_ns = 0;
  struct agent_slot* slot = claim_slot(AGENT_SAMPLE);
  if (slot == NULL) {
    __atomic_fetch_add(&channel->lost_samples, 1, __ATOMIC_RELAXED);
    return;
  }
  /* The signal waits for the return to user mode, so kernel time belongs under this stack. */
  const int64_t ticks_ns = sampled.ticks_ns - before.ticks_ns;
  const int64_t kernel_ticks_ns = ticks_ns - (sampled.user_ticks_ns - before.user_ticks_ns);
  const bool was_in_kernel = kernel_ticks_ns > 0 && kernel_ticks_ns <= ticks_ns;
  slot->kernel_ns =
      was_in_kernel ? (int64_t)((double)cpu_ns * (double)kernel_ticks_ns / (double)ticks_ns) : 0;
  slot->user_ns = cpu_ns - slot->kernel_ns;
  slot->unload_count = __atomic_load_n(&unload_count, __ATOMIC_RELAXED);
  slot->thread = gettid();
  slot->registers = *registers;

  /* The kernel stops at the end of the stack, which for a coroutine nobody else knows. */
  const struct iovec to = {slot->data, sizeof slot->data};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const struct iovec from = {(void*)stack_pointer_of(registers), sizeof slot->data};
  const long copied = syscall(SYS_process_vm_readv, slot->thread, &to, 1, &from, 1, 0);
  slot->data_bytes = copied > 0 ? (uint32_t)copied : 0;
  publish(slot);
}

static void on_signal(int number, siginfo_t* info, void* context) {
  if (info->si_code == SI_TIMER && info->si_value.sival_ptr == channel) {
    const int saved_errno = errno;
    if (!__atomic_load_n(&channel->stopped, __ATOMIC_RELAXED)) {
      take_sample(&((ucontext_t*)context)->uc_mcontext);
    } else if (has_timer) {
      timer_settime(timer, 0, &(struct itimerspec){{0, 0}, {0, 0}}, NULL);
    }
    errno = saved_errno;
  } else if (program_action.sa_handler != SIG_DFL && program_action.sa_handler != SIG_IGN) {
    sigset_t mask; /* the one that the program asked for, in place of our full one */
    sigemptyset(&mask);
    sigorset(&mask, &((ucontext_t*)context)->uc_sigmask, &program_action.sa_mask);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, NSIG / 8);
    if (program_action.sa_flags & SA_SIGINFO) {
      program_action.sa_sigaction(number, info, context);
    } else {
      program_action.sa_handler(number);
    }
  }
}

static long set_signal_stack(const stack_t* stack, stack_t* previous) {
  return syscall(SYS_sigaltstack, stack, previous);
}

static bool is_roomy(const stack_t* stack) {
  return !(stack->ss_flags & SS_DISABLE) && stack->ss_size >= LEAST_SIGNAL_STACK_BYTES;
}

static rlim_t limit_of(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static void map_signal_stack(size_t bytes) {
  const int saved_errno = errno;
  void* memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  errno = saved_errno;
  if (memory == MAP_FAILED) return;
  own_stack = (stack_t){.ss_sp = memory, .ss_size = bytes};
  __atomic_fetch_add(&all_signal_stacks_bytes, bytes, __ATOMIC_RELAXED);
}

/* A coroutine's stack may have no room for a signal frame. Past our share a thread gets no signal stack
 * rather than a small one, which the program's own handlers could overflow. */
static void give_signal_stack(void) {
  if (own_stack.ss_sp != NULL || set_signal_stack(NULL, &program_stack) != 0) return;
  const rlim_t needed_bytes =
      (__atomic_load_n(&all_signal_stacks_bytes, __ATOMIC_RELAXED) + SIGNAL_STACK_BYTES) *
      SHARES_OF_ADDRESS_SPACE;
  if (needed_bytes <= limit_of(RLIMIT_AS) && needed_bytes <= limit_of(RLIMIT_DATA))
    map_signal_stack(SIGNAL_STACK_BYTES);
  if (own_stack.ss_sp != NULL && !is_roomy(&program_stack)) set_signal_stack(&own_stack, NULL);
}

int sampler_swap_program_stack(const stack_t* stack, stack_t* previous) {
  const stack_t wanted = stack != NULL ? *stack : program_stack;
  if (set_signal_stack(stack, previous) != 0) return -1;
  /* The program's handlers fit in its own, but ours may not. */
  if (own_stack.ss_sp == NULL && has_timer && stack != NULL && !(wanted.ss_flags & SS_DISABLE) &&
      !is_roomy(&wanted))
    map_signal_stack((size_t)2 * LEAST_SIGNAL_STACK_BYTES);
  if (own_stack.ss_sp == NULL) return 0;
  if (previous != NULL && previous->ss_sp == own_stack.ss_sp) *previous = program_stack;
  program_stack = wanted;
  if (stack != NULL && !is_roomy(&wanted)) set_signal_stack(&own_stack, NULL);
  return 0;
}

static void end_thread(void* unused) {
  (void)unused;
  if (has_timer) timer_delete(timer);
  has_timer = false;
  if (own_stack.ss_sp != NULL && set_signal_stack(&program_stack, NULL) == 0) {
    munmap(own_stack.ss_sp, own_stack.ss_size);
    __atomic_fetch_sub(&all_signal_stacks_bytes, own_stack.ss_size, __ATOMIC_RELAXED);
  }
  own_stack.ss_sp = NULL;
}

void sampler_note_exit(void) {
  struct agent_slot* slot = channel != NULL ? claim_slot(AGENT_EXIT) : NULL;
  if (slot == NULL) return;
  slot->user_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  publish(slot);
}

static struct timespec to_timespec(int64_t ns) { return (struct timespec){ns / 1000000000, ns % 1000000000}; }

static void start_timer(int64_t first_due_ns) {
  const int saved_errno = errno;
  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL, .sigev_value.sival_ptr = channel};
  event._sigev_un._tid = gettid();
  sampled = read_thread_clocks();
  give_signal_stack();
  pthread_setspecific(thread_end_key, channel);
  /* A timer on CPU time fires only while the thread runs, so it interrupts no sleeping call. */
  has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0;
  if (has_timer) {
    timer_settime(timer, 0, &(struct itimerspec){to_timespec(channel->period_ns), to_timespec(first_due_ns)},
                  NULL);
  }
  sigset_t ours;
  sigemptyset(&ours);
  sigaddset(&ours, SAMPLE_SIGNAL);
  syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &ours, NULL, NSIG / 8);
  errno = saved_errno;
}

/* A thread may end within its first period. Its first sample is therefore due at a random point of that
 * period, and stands for all of it, so that many short threads add up to what one long one would show. */
void sampler_start_thread(void) {
  first_sample_ns = channel->period_ns > channel->tick_ns ? channel->period_ns : channel->tick_ns;
  const uint64_t random = (uint64_t)read_clock_ns(CLOCK_MONOTONIC) * 0x9E3779B97F4A7C15U >> 32U;
  const int64_t span_ns = first_sample_ns - channel->tick_ns;
  start_timer(1 + (span_ns > 0 ? (int64_t)(random % (uint64_t)span_ns) : 0));
}

static void after_fork(void) {
  struct agent_slot* slot = claim_slot(AGENT_FORK);
  if (slot != NULL) {
    slot->parent_pid = getppid();
    publish(slot);
  }
  first_sample_ns = 0;
  start_timer(channel->period_ns);
}

/* A short process may be gone before the profiler could look. */
static void send_mappings(void) {
  struct agent_slot* slot = claim_slot(AGENT_EXEC);
  if (slot == NULL) return;
  slot->parent_pid = getppid();
  const int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  for (ssize_t count = 0;
       (count = read(file, slot->data + slot->data_bytes, sizeof slot->data - slot->data_bytes)) > 0;) {
    slot->data_bytes += (uint32_t)count;
  }
  close(file);
  publish(slot);
}

static struct agent_channel* map_channel(void) {
  const char* path = getenv(JOULES_AGENT_VARIABLE);
  const int file = path != NULL ? open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
  if (file < 0) return NULL;
  /* The path may have outlived the profiler and name another file by now: ours is sealed, and of the right
   * size. */
  struct agent_channel header;
  struct stat status;
  const bool is_ours =
      fcntl(file, F_GET_SEALS) == (F_SEAL_SEAL | F_SEAL_GROW | F_SEAL_SHRINK) && fstat(file, &status) == 0 &&
      pread(file, &header, sizeof header, 0) == sizeof header &&
      (size_t)status.st_size == sizeof header + header.slot_count * sizeof(struct agent_slot);
  void* memory =
      is_ours ? mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  return memory == MAP_FAILED ? NULL : memory;
}

static void join_profiler(void) {
  const int saved_errno = errno;
  if (pthread_key_create(&thread_end_key, end_thread) == 0) channel = map_channel();
  if (channel != NULL) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    /* Another handler that jumped out of ours would leave a slot half written. */
    sigfillset(&action.sa_mask);
    real_sigaction(SAMPLE_SIGNAL, &action, &program_action);
    pthread_atfork(NULL, NULL, after_fork);
    send_mappings();
    start_timer(channel->period_ns);
  }
  errno = saved_errno;
}

bool sampler_is_active(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, join_profiler);
  return channel != NULL;
}

void sampler_note_unload(void) { __atomic_fetch_add(&unload_count, 1, __ATOMIC_RELAXED); }

void sampler_swap_program_action(const struct sigaction* action, struct sigaction* previous) {
  const struct sigaction before = program_action;
  if (action != NULL) program_action = *action;
  if (previous != NULL) *previous = before;
}

__attribute__((constructor)) static void on_load(void) { sampler_is_active(); }

__attribute__((destructor)) static void on_exit_of_process(void) { sampler_note_exit(); }
