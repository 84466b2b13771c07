/* The parts of the CUDA tracer. It is in C, so that it brings no C++ runtime into the program. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "injected/cuda/cupti_api.h"
#include "injected/cuda/messages.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

static inline int64_t clock_ns(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Each step is one to one, so two sequences meet only by a chance of one in 2^64. */
static inline uint64_t extend_key(uint64_t key, uint64_t word) {
  key = (key ^ word) * UINT64_C(0x9E3779B97F4A7C15);
  return key ^ key >> 32U;
}

/* connection.c. One lock guards the connection and the tables of all parts. Unless it says otherwise, each
 * function here needs it. */
bool connect_to_profiler(void);
bool is_connected(void); /* needs no lock */
void disconnect(void);
/* For an exit from a signal handler, whose thread may hold the lock already, and never comes back to it. */
void disconnect_if_interrupted(void);
void lock_tracer(void);
void unlock_tracer(void);
/* The message is the two pieces together, and may wait in a buffer until send_waiting(). */
void post(enum tracer_message message, const void* first, size_t first_bytes, const void* second,
          size_t second_bytes);
void send_waiting(void);

/* find_cupti.c. Returns null, or why there is no subscription. */
const char* subscribe_to_cupti(struct cupti_api* api, void** subscriber, cupti_on_call on_call);

/* stacks.c. The key of the caller's stack, which has been posted, or 0. It may release the lock meanwhile. */
uint64_t take_stack(int64_t now_ns, bool* is_new);

/* launches.c */
enum launch_kind { LAUNCH_KERNEL, LAUNCH_GRAPH, LAUNCH_UNAWAITED };
struct launch {
  int64_t time_ns;
  uint64_t stack;
  uint32_t correlation;
  uint8_t kind;
  bool has_new_stack;
  bool has_run;
};
/* The counts are of those that are awaited. */
extern struct tracer_progress progress;
void add_launch(const struct launch* launch);
bool is_noted(uint32_t correlation);
/* Notes that it has run. Null if it is not known. */
const struct launch* finish_launch(uint32_t correlation);
/* The time of the oldest launch whose kernels may still be to come, or `now_ns`. */
int64_t oldest_awaited_ns(int64_t now_ns);

/* records.c. Posts a buffer's records, and returns for how long a time they tell. */
int64_t post_records(const struct cupti_api* api, uint8_t* buffer, size_t valid_bytes,
                     int64_t clock_offset_ns);
