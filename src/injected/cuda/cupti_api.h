/* The part of NVIDIA's CUPTI that the tracer calls, declared here so that no CUDA toolkit is needed. The
 * records' fields have had these places from CUDA 11.0 to 13.2. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum cupti_status { CUPTI_OK = 0, CUPTI_DRIVER_TOO_OLD = 15, CUPTI_HAS_A_SUBSCRIBER = 39 };
enum { CUPTI_DRIVER_CALLS = 1, CUPTI_RUNTIME_CALLS = 2, CUPTI_ON_ENTRY = 0, CUPTI_FLUSH_UNFINISHED_TOO = 1 };

enum cupti_kind {
  CUPTI_COPY = 1,
  CUPTI_MEMSET = 2,
  CUPTI_DEVICE = 8,
  CUPTI_KERNEL = 10, /* the kind that leaves kernels concurrent */
  CUPTI_PEER_COPY = 22
};

/* The numbers of the driver's functions, each with its twin for a default stream for each thread. */
#define CUPTI_KERNEL_LAUNCHES 307, 442, 477, 478, 652, 653
#define CUPTI_GRAPH_LAUNCHES 514, 515
#define CUPTI_CAPTURE_BEGINS 495, 496, 539, 540, 720, 721
#define CUPTI_CAPTURE_ENDS 497, 498
#define CUPTI_CONTEXT_ENDS 322, 387, 389, 544, 545
#define CUPTI_ODD_MEMSETS 216, 218, 220, 222, 224, 226
/* Each pair is the first and the last of a range of copies and memsets. */
#define CUPTI_COPY_RANGES 248, 254, 276, 293, 305, 306, 318, 321, 397, 416, 418, 433, 776, 779, 796, 799

/* The runtime's own, in case it reaches the driver by another way than those. */
#define CUPTI_RUNTIME_KERNEL_LAUNCHES 211, 214, 269, 270, 430, 431, 505, 506
#define CUPTI_RUNTIME_GRAPH_LAUNCHES 311, 312
#define CUPTI_RUNTIME_COPIES 31, 215, 41, 225, 49, 233, 51, 235
#define CUPTI_RUNTIME_RESET 164

struct cupti_call {
  uint32_t site;
  uint64_t unused[7];
  uint32_t correlation;
};

struct cupti_kernel {
  uint32_t kind;
  uint32_t unused_before_times[3];
  uint64_t start_ns;
  uint64_t end_ns;
  uint64_t completed_ns;
  uint32_t device;
  uint32_t unused_before_correlation[12];
  uint32_t correlation;
  int64_t grid;
  const char* name;
};

/* A memset has the same places, and so has a copy between peers, but for its correlation. */
struct cupti_copy {
  uint32_t kind;
  uint8_t direction;
  uint64_t bytes;
  uint64_t start_ns;
  uint64_t end_ns;
  uint32_t device;
  uint32_t context;
  uint32_t stream;
  uint32_t correlation;
  uint32_t unused[3];
  uint32_t peer_correlation;
};

struct cupti_device {
  uint32_t kind;
  uint32_t unused[27];
  uint32_t id;
  uint32_t unused_before_uuid;
  uint8_t uuid[16];
  const char* name;
  uint8_t is_visible;
};

typedef void (*cupti_on_call)(void* user, int domain, uint32_t function, const void* call);
typedef void (*cupti_on_request)(uint8_t** buffer, size_t* size_bytes, size_t* most_records);
typedef void (*cupti_on_complete)(void* context, uint32_t stream, uint8_t* buffer, size_t size_bytes,
                                  size_t valid_bytes);

struct cupti_api {
  int (*subscribe)(void** subscriber, cupti_on_call on_call, void* user);
  int (*unsubscribe)(void* subscriber);
  int (*enable_callback)(uint32_t enable, void* subscriber, int domain, uint32_t function);
  int (*register_buffers)(cupti_on_request on_request, cupti_on_complete on_complete);
  int (*enable)(int kind);
  int (*next_record)(uint8_t* buffer, size_t valid_bytes, void** record);
  int (*flush)(uint32_t flags);
  /* These may be null. */
  int (*register_clock)(uint64_t (*now_ns)(void));
  int (*count_dropped)(void* context, uint32_t stream, size_t* dropped);
};
