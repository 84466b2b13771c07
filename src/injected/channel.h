/* The memory that the preloaded agent shares with the profiler. The agent keeps no descriptor, which the
 * program might close or reuse, and never waits: with no free slot, a sample is counted as lost. */
#pragma once

#include <stdint.h>
#include <sys/ucontext.h>

#define JOULES_AGENT_VARIABLE "JOULES_AGENT_CHANNEL"

enum { AGENT_SLOT_DATA_BYTES = 65536 };

enum agent_slot_state { AGENT_SLOT_FREE, AGENT_SLOT_WRITING, AGENT_SLOT_READY };

enum agent_message {
  AGENT_SAMPLE, /* data is the top of the stack */
  AGENT_EXEC,   /* data is the start of /proc/self/maps */
  AGENT_FORK,
  AGENT_EXIT /* user_ns is all the CPU time of the process */
};

/* The fields that both sides write are accessed with the __atomic built-ins, which C and C++ share. */
struct agent_slot {
  uint32_t state;
  uint32_t message;
  int32_t pid;
  int32_t parent_pid;
  int64_t time_ns;
  /* The thread's CPU time that this sample stands for. */
  int64_t user_ns;
  int64_t kernel_ns;
  /* Rises with each dlclose, after which an address may mean another library. */
  uint32_t unload_count;
  uint32_t data_bytes;
  int32_t thread;
  /* That of the thread. */
  char name[16];
  mcontext_t registers;
  char data[AGENT_SLOT_DATA_BYTES];
};

/* Followed by slot_count slots. */
struct agent_channel {
  int64_t period_ns;
  uint32_t slot_count;
  uint32_t stopped;
  uint64_t lost_samples;
  /* The kernel looks at CPU-time timers only this often. */
  int64_t tick_ns;
  char padding[32];
};

static inline struct agent_slot* agent_slots(struct agent_channel* channel) {
  return (struct agent_slot*)(channel + 1);
}
