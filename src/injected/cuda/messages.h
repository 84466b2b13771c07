/* What the CUDA tracer tells the profiler. Each process has a connection of its own to an abstract Unix
 * socket, over which it sends a header and then that many bytes, again and again. Times are on the monotonic
 * clock. */
#pragma once

#include <stdint.h>

#define JOULES_TRACER_VARIABLE "JOULES_CUDA_CHANNEL"

enum { TRACER_MAX_FRAMES = 256, TRACER_MAX_MESSAGE_BYTES = 1 << 22 };

enum tracer_message {
  TRACER_FAILURE,  /* text: why this process cannot be traced */
  TRACER_DEVICE,   /* a tracer_device */
  TRACER_MAPPINGS, /* text: /proc/self/maps */
  TRACER_NAME,     /* a 64-bit key, then a kernel's name */
  TRACER_STACK,    /* a 64-bit key, then return addresses with the leaf first, and a 0 if it is cut short */
  TRACER_WORK,     /* a tracer_work */
  TRACER_PROGRESS  /* a tracer_progress */
};

struct tracer_header {
  uint32_t message;
  uint32_t size_bytes;
};

struct tracer_device {
  uint32_t id;
  uint32_t is_visible;
  uint8_t uuid[16];
};

/* A kernel, a copy or a memset. Its name and its stack were sent before it. */
struct tracer_work {
  int64_t start_ns;
  int64_t end_ns;
  uint64_t name;
  /* 0 if none was taken. */
  uint64_t stack;
  uint32_t device;
  /* The stack was new, and so can stand for those that there was no time to take. */
  uint32_t is_sample;
};

struct tracer_progress {
  /* All kernels that were launched before this have been sent. */
  int64_t complete_until_ns;
  /* These count from the start. */
  uint64_t launches;
  uint64_t launches_with_a_record;
  uint64_t lost;
};
