/* CUPTI's records, as messages. */
#include <string.h>

#include "injected/cuda/tracer.h"

enum { POSTED_NAME_COUNT = 1 << 12 };

static uint64_t posted_names[POSTED_NAME_COUNT];

/* By its text, since a module that is unloaded may leave its name's address to another kernel. */
static uint64_t post_name(const char* name) {
  const size_t size = strlen(name);
  uint64_t key = size;
  for (size_t at = 0; at < size; at += sizeof key) {
    uint64_t word = 0;
    if (size - at >= sizeof word) {
      memcpy(&word, name + at, sizeof word);
    } else {
      memcpy(&word, name + at, size - at);
    }
    key = extend_key(key, word);
  }
  if (posted_names[key % POSTED_NAME_COUNT] != key) post(TRACER_NAME, &key, sizeof key, name, size);
  return posted_names[key % POSTED_NAME_COUNT] = key;
}

static const char* name_of_copy(const struct cupti_copy* copy) {
  static const char* const by_direction[] = {
      "[memcpy]",      "[memcpy HtoD]", "[memcpy DtoH]", "[memcpy HtoA]", "[memcpy AtoH]", "[memcpy AtoA]",
      "[memcpy AtoD]", "[memcpy DtoA]", "[memcpy DtoD]", "[memcpy HtoH]", "[memcpy PtoP]"};
  if (copy->kind == CUPTI_MEMSET) return "[memset]";
  return by_direction[copy->direction < sizeof by_direction / sizeof by_direction[0] ? copy->direction : 0];
}

static void post_device(const struct cupti_device* record) {
  struct tracer_device device = {record->id, record->is_visible};
  memcpy(device.uuid, record->uuid, sizeof device.uuid);
  post(TRACER_DEVICE, &device, sizeof device, NULL, 0);
}

/* False for a record of another kind. */
static bool read_work(const void* record, struct tracer_work* work, uint32_t* correlation) {
  const struct cupti_kernel* kernel = record;
  const struct cupti_copy* copy = record;
  if (kernel->kind == CUPTI_KERNEL) {
    const char* name = kernel->name != NULL && *kernel->name != '\0' ? kernel->name : "[unnamed kernel]";
    *work = (struct tracer_work){(int64_t)kernel->start_ns, (int64_t)kernel->end_ns, post_name(name),
                                 .device = kernel->device};
    *correlation = kernel->correlation;
    return true;
  }
  if (copy->kind != CUPTI_COPY && copy->kind != CUPTI_MEMSET && copy->kind != CUPTI_PEER_COPY) return false;
  *work = (struct tracer_work){(int64_t)copy->start_ns, (int64_t)copy->end_ns, post_name(name_of_copy(copy)),
                               .device = copy->device};
  *correlation = copy->kind == CUPTI_PEER_COPY ? copy->peer_correlation : copy->correlation;
  return true;
}

int64_t post_records(const struct cupti_api* api, uint8_t* buffer, size_t valid_bytes,
                     int64_t clock_offset_ns) {
  /* The GPU's clock is mapped onto the host's only roughly, and kernels keep their order if all move alike.
   */
  enum { MOST_CLOCK_ERROR_NS = 1000000 };
  const int64_t latest_ns = clock_ns(CLOCK_MONOTONIC) + 1000 * (int64_t)MOST_CLOCK_ERROR_NS - clock_offset_ns;
  int64_t first_ns = INT64_MAX;
  int64_t last_ns = 0;
  for (void* record = NULL; valid_bytes > 0 && api->next_record(buffer, valid_bytes, &record) == CUPTI_OK;) {
    struct tracer_work work;
    uint32_t correlation = 0;
    if (*(const uint32_t*)record == CUPTI_DEVICE) post_device(record);
    if (!read_work(record, &work, &correlation)) continue;
    const struct launch* launch = finish_launch(correlation);
    if (work.start_ns <= 0 || work.end_ns < work.start_ns || work.end_ns > latest_ns) {
      ++progress.lost;
      continue;
    }
    int64_t shift_ns = clock_offset_ns;
    if (launch != NULL) {
      work.stack = launch->stack;
      work.is_sample = launch->has_new_stack;
      if (work.start_ns + shift_ns < launch->time_ns - MOST_CLOCK_ERROR_NS)
        shift_ns = launch->time_ns - work.start_ns;
    }
    work.start_ns += shift_ns;
    work.end_ns += shift_ns;
    post(TRACER_WORK, &work, sizeof work, NULL, 0);
    if (work.start_ns < first_ns) first_ns = work.start_ns;
    if (work.end_ns > last_ns) last_ns = work.end_ns;
  }
  return last_ns > first_ns ? last_ns - first_ns : 0;
}
