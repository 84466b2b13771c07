/* The functions of libc that the agent stands in front of. dlopen is not one: it searches by who calls it. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

#include "injected/sampler.h"

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(name) ((__typeof__(&(name)))find_next(#name, &next_##name))

static void *next_pthread_create, *next_thrd_create, *next_pthread_sigmask, *next_sigprocmask,
    *next_sigaction, *next_signal, *next_dlclose;

static void* find_next(const char* name, void** cache) {
  void* function = __atomic_load_n(cache, __ATOMIC_RELAXED);
  if (function == NULL) {
    function = dlsym(RTLD_NEXT, name);
    __atomic_store_n(cache, function, __ATOMIC_RELAXED);
  }
  return function;
}

/* Programs call these in signal handlers and after fork, where dlsym is not safe. */
__attribute__((constructor)) static void find_signal_functions(void) {
  (void)NEXT(pthread_sigmask);
  (void)NEXT(sigprocmask);
  (void)NEXT(sigaction);
  (void)NEXT(signal);
}

struct thread_start {
  void* (*posix_function)(void*);
  thrd_start_t c_function;
  void* argument;
  /* Null unless it is one of the pool. */
  bool* is_taken;
};

/* A thread's first call of free gives it an arena of 64 MiB, so malloc serves only when all of these are in
 * use. */
enum { POOLED_START_COUNT = 1024 };
static struct thread_start pooled_starts[POOLED_START_COUNT];
static bool is_start_taken[POOLED_START_COUNT];

static struct thread_start* new_start(struct thread_start start) {
  if (!sampler_is_active()) return NULL;
  int index = 0;
  while (index < POOLED_START_COUNT && __atomic_test_and_set(&is_start_taken[index], __ATOMIC_ACQUIRE))
    ++index;
  start.is_taken = index < POOLED_START_COUNT ? &is_start_taken[index] : NULL;
  struct thread_start* copy = start.is_taken != NULL ? &pooled_starts[index] : malloc(sizeof start);
  if (copy != NULL) *copy = start;
  return copy;
}

static void discard_start(struct thread_start* start) {
  if (start->is_taken != NULL) {
    __atomic_clear(start->is_taken, __ATOMIC_RELEASE);
  } else {
    free(start);
  }
}

static struct thread_start begin_thread(void* copy) {
  const struct thread_start start = *(struct thread_start*)copy;
  discard_start(copy);
  sampler_start_thread();
  return start;
}

static void* run_posix_thread(void* copy) {
  const struct thread_start start = begin_thread(copy);
  return start.posix_function(start.argument);
}

static int run_c_thread(void* copy) {
  const struct thread_start start = begin_thread(copy);
  return start.c_function(start.argument);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's own names are reserved ones

EXPORTED int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                            void* argument) {
  struct thread_start* start =
      new_start((struct thread_start){.posix_function = function, .argument = argument});
  if (start == NULL) return NEXT(pthread_create)(thread, attributes, function, argument);
  const int error = NEXT(pthread_create)(thread, attributes, run_posix_thread, start);
  if (error != 0) discard_start(start);
  return error;
}

EXPORTED int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
  struct thread_start* start = new_start((struct thread_start){.c_function = function, .argument = argument});
  if (start == NULL) return NEXT(thrd_create)(thread, function, argument);
  const int status = NEXT(thrd_create)(thread, run_c_thread, start);
  if (status != thrd_success) discard_start(start);
  return status;
}

/* Worker threads often block every signal, and would never be sampled. */
static const sigset_t* without_ours(int how, const sigset_t* set, sigset_t* copy) {
  if (set == NULL || how == SIG_UNBLOCK || !sampler_is_active()) return set;
  *copy = *set;
  sigdelset(copy, SAMPLE_SIGNAL);
  return copy;
}

EXPORTED int pthread_sigmask(int how, const sigset_t* set, sigset_t* previous) {
  sigset_t copy;
  return NEXT(pthread_sigmask)(how, without_ours(how, set, &copy), previous);
}

EXPORTED int sigprocmask(int how, const sigset_t* set, sigset_t* previous) {
  sigset_t copy;
  return NEXT(sigprocmask)(how, without_ours(how, set, &copy), previous);
}

int real_sigaction(int number, const struct sigaction* action, struct sigaction* previous) {
  return NEXT(sigaction)(number, action, previous);
}

EXPORTED int sigaction(int number, const struct sigaction* action, struct sigaction* previous) {
  if (!sampler_is_active()) return real_sigaction(number, action, previous);
  struct sigaction copy;
  if (action != NULL) {
    copy = *action;
    sigdelset(&copy.sa_mask, SAMPLE_SIGNAL);
    action = &copy;
  }
  if (number != SAMPLE_SIGNAL) return real_sigaction(number, action, previous);
  sampler_swap_program_action(action, previous);
  return 0;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler) {
  if (number != SAMPLE_SIGNAL || !sampler_is_active()) return NEXT(signal)(number, handler);
  struct sigaction previous;
  sampler_swap_program_action(&(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, &previous);
  return previous.sa_handler;
}

EXPORTED int sigaltstack(const stack_t* stack, stack_t* previous) {
  return sampler_swap_program_stack(stack, previous);
}

EXPORTED void _exit(int status) {  // NOLINT(clang-diagnostic-reserved-identifier)
  sampler_note_exit();
  _Exit(status);
}

EXPORTED int dlclose(void* library) {
  const int status = NEXT(dlclose)(library);
  sampler_note_unload();
  return status;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
