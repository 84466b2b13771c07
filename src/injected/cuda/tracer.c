/* CUDA's driver loads this library when it starts, because CUDA_INJECTION64_PATH names it. It subscribes to
 * CUPTI, notes the stack of each launch, and passes the kernels' records on to the profiler. */
#include "injected/cuda/tracer.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* CUPTI keeps a buffer until all of its kernels have run, and a crash loses it. So each is made to last only
 * about as long as the time between two flushes. */
enum { FLUSH_PERIOD_NS = 200000000, LEAST_BUFFER_BYTES = 4 << 10, MOST_BUFFER_BYTES = 256 << 10 };

enum role { NO_ROLE, KERNEL_LAUNCH, GRAPH_LAUNCH, COPY, CAPTURE_BEGIN, CAPTURE_END, CONTEXT_END };

static const int kinds[] = {CUPTI_DEVICE, CUPTI_KERNEL, CUPTI_COPY, CUPTI_MEMSET, CUPTI_PEER_COPY};
static uint8_t roles[CUPTI_RUNTIME_CALLS + 1][1024];
static struct cupti_api cupti;
static void* subscription;
static bool has_our_clock;
static size_t buffer_bytes = LEAST_BUFFER_BYTES;
static int open_captures;
/* It is held during a flush, so that none is going on when CUPTI is taken down at the exit. */
static pthread_mutex_t flush_mutex = PTHREAD_MUTEX_INITIALIZER;

static uint64_t monotonic_ns(void) { return (uint64_t)clock_ns(CLOCK_MONOTONIC); }

static void lend_buffer(uint8_t** buffer, size_t* size_bytes, size_t* most_records) {
  *size_bytes = __atomic_load_n(&buffer_bytes, __ATOMIC_RELAXED);
  *buffer = malloc(*size_bytes);
  *most_records = 0;
}

static void take_buffer(void* context, uint32_t stream, uint8_t* buffer, size_t size_bytes,
                        size_t valid_bytes) {
  size_t dropped = 0;
  if (is_connected()) {
    if (cupti.count_dropped != NULL) cupti.count_dropped(context, stream, &dropped);
    const int64_t offset_ns = has_our_clock ? 0 : clock_ns(CLOCK_MONOTONIC) - clock_ns(CLOCK_REALTIME);
    lock_tracer();
    progress.lost += dropped;
    const int64_t covered_ns = post_records(&cupti, buffer, valid_bytes, offset_ns);
    send_waiting();
    size_t next_bytes = buffer_bytes;
    if (covered_ns > FLUSH_PERIOD_NS && size_bytes > LEAST_BUFFER_BYTES) next_bytes = size_bytes / 2;
    if (covered_ns < FLUSH_PERIOD_NS / 4 && valid_bytes > size_bytes / 2 && size_bytes < MOST_BUFFER_BYTES)
      next_bytes = 2 * size_bytes;
    __atomic_store_n(&buffer_bytes, next_bytes, __ATOMIC_RELAXED);
    unlock_tracer();
  }
  free(buffer);
}

static void flush(uint32_t flags, bool is_last) {
  if (!is_connected()) return;
  pthread_mutex_lock(&flush_mutex);
  const int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
  if (is_connected()) cupti.flush(flags);
  lock_tracer();
  progress.complete_until_ns = oldest_awaited_ns(now_ns);
  post(TRACER_PROGRESS, &progress, sizeof progress, NULL, 0);
  send_waiting();
  if (is_last) disconnect();
  unlock_tracer();
  pthread_mutex_unlock(&flush_mutex);
}

static void flush_at_exit(void) {
  disconnect_if_interrupted();
  flush(CUPTI_FLUSH_UNFINISHED_TOO, true);
}

static void* flush_regularly(void* unused) {
  while (is_connected()) {
    nanosleep(&(struct timespec){.tv_nsec = FLUSH_PERIOD_NS}, NULL);
    flush(0, false);
  }
  return unused;
}

/* A launch into a graph that is being captured runs no kernel, and a copy of nothing has no record. A call of
 * the runtime shares its number with the call of the driver that it makes. */
static void note_launch(enum role role, uint32_t correlation) {
  struct launch launch = {.time_ns = clock_ns(CLOCK_MONOTONIC), .correlation = correlation};
  lock_tracer();
  if (!is_noted(correlation)) {
    launch.kind = role == COPY || open_captures > 0 ? LAUNCH_UNAWAITED
                  : role == GRAPH_LAUNCH            ? LAUNCH_GRAPH
                                                    : LAUNCH_KERNEL;
    launch.stack = take_stack(launch.time_ns, &launch.has_new_stack);
    add_launch(&launch);
  }
  unlock_tracer();
}

static void hear_call(void* user, int domain, uint32_t function, const void* data) {
  (void)user;
  const struct cupti_call* call = data;
  const bool is_known = (size_t)domain < COUNT_OF(roles) && function < COUNT_OF(roles[0]);
  const enum role role = is_known ? roles[domain][function] : NO_ROLE;
  if (role == NO_ROLE || call->site != CUPTI_ON_ENTRY || !is_connected()) return;
  const int programs_errno = errno;
  if (role == KERNEL_LAUNCH || role == GRAPH_LAUNCH || role == COPY) note_launch(role, call->correlation);
  if (role == CAPTURE_BEGIN || role == CAPTURE_END) {
    lock_tracer();
    open_captures += role == CAPTURE_BEGIN ? 1 : -(open_captures > 0);
    unlock_tracer();
  }
  /* It takes no lock of ours, since the driver may hold one of its own that a regular flush waits for. */
  if (role == CONTEXT_END) cupti.flush(0);
  errno = programs_errno;
}

/* An older CUPTI does not know the newest functions, and refuses only those. */
static void watch(int domain, enum role role, uint32_t function) {
  roles[domain][function] = (uint8_t)role;
  cupti.enable_callback(1, subscription, domain, function);
}

#define WATCH(domain, role, ...)                                                        \
  do {                                                                                  \
    static const uint32_t functions[] = {__VA_ARGS__};                                  \
    for (size_t i = 0; i < COUNT_OF(functions); ++i) watch(domain, role, functions[i]); \
  } while (false)

static void watch_calls(void) {
  static const uint32_t copies[] = {CUPTI_COPY_RANGES};
  for (size_t range = 0; range < COUNT_OF(copies); range += 2) {
    for (uint32_t function = copies[range]; function <= copies[range + 1]; ++function)
      watch(CUPTI_DRIVER_CALLS, COPY, function);
  }
  WATCH(CUPTI_DRIVER_CALLS, COPY, CUPTI_ODD_MEMSETS);
  WATCH(CUPTI_DRIVER_CALLS, KERNEL_LAUNCH, CUPTI_KERNEL_LAUNCHES);
  WATCH(CUPTI_DRIVER_CALLS, GRAPH_LAUNCH, CUPTI_GRAPH_LAUNCHES);
  WATCH(CUPTI_DRIVER_CALLS, CAPTURE_BEGIN, CUPTI_CAPTURE_BEGINS);
  WATCH(CUPTI_DRIVER_CALLS, CAPTURE_END, CUPTI_CAPTURE_ENDS);
  WATCH(CUPTI_DRIVER_CALLS, CONTEXT_END, CUPTI_CONTEXT_ENDS);
  WATCH(CUPTI_RUNTIME_CALLS, COPY, CUPTI_RUNTIME_COPIES);
  WATCH(CUPTI_RUNTIME_CALLS, KERNEL_LAUNCH, CUPTI_RUNTIME_KERNEL_LAUNCHES);
  WATCH(CUPTI_RUNTIME_CALLS, GRAPH_LAUNCH, CUPTI_RUNTIME_GRAPH_LAUNCHES);
  WATCH(CUPTI_RUNTIME_CALLS, CONTEXT_END, CUPTI_RUNTIME_RESET);
}

/* The thread takes none of the program's signals. */
static void start_flushing(void) {
  sigset_t all;
  sigset_t before;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_create(&thread, NULL, flush_regularly, NULL) == 0) {
    pthread_setname_np(thread, "joules-cuda");
    pthread_detach(thread);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  atexit(flush_at_exit);
}

/* Returns null, or why it failed. */
static const char* start_tracing(void) {
  static char reason[200];
  const char* refusal = subscribe_to_cupti(&cupti, &subscription, hear_call);
  if (refusal != NULL) return refusal;
  has_our_clock = cupti.register_clock != NULL && cupti.register_clock(monotonic_ns) == CUPTI_OK;
  int status = cupti.register_buffers(lend_buffer, take_buffer);
  for (size_t i = 0; i < COUNT_OF(kinds) && status == CUPTI_OK; ++i) {
    const int enabled = cupti.enable(kinds[i]);
    if (kinds[i] == CUPTI_KERNEL) status = enabled;
  }
  if (status != CUPTI_OK) {
    if (cupti.unsubscribe != NULL) cupti.unsubscribe(subscription);
    snprintf(reason, sizeof reason,
             "CUPTI refused to trace kernels, with its error %d; cupti_result.h says what that means",
             status);
    return reason;
  }
  watch_calls();
  start_flushing();
  return NULL;
}

/* It always tells the driver that all is well: the program has to run as it would alone. */
__attribute__((visibility("default"))) int InitializeInjection(void) {
  static bool has_started;
  const int programs_errno = errno;
  if (!__atomic_exchange_n(&has_started, true, __ATOMIC_RELAXED) && connect_to_profiler()) {
    const char* failure = start_tracing();
    lock_tracer();
    if (failure != NULL) post(TRACER_FAILURE, NULL, 0, failure, strlen(failure));
    send_waiting();
    if (failure != NULL) disconnect();
    unlock_tracer();
  }
  errno = programs_errno;
  return 1;
}
