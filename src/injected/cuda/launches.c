/* The latest launches, until their kernels' records come. A record names its launch by a correlation number,
 * which rises with every call of CUDA. */
#include "injected/cuda/tracer.h"

enum { LAUNCH_COUNT = 1 << 16, PLACE_COUNT = 1 << 18 };

struct tracer_progress progress;
static struct launch launches[LAUNCH_COUNT];
static uint16_t place_of_correlation[PLACE_COUNT];
/* These count launches from the start. */
static uint64_t added_count;
static uint64_t settled_count;
static int64_t latest_run_launch_ns;

void add_launch(const struct launch* launch) {
  const uint16_t place = (uint16_t)(added_count++ % LAUNCH_COUNT);
  launches[place] = *launch;
  progress.launches += launch->kind != LAUNCH_UNAWAITED;
  place_of_correlation[launch->correlation % PLACE_COUNT] = place;
}

static struct launch* find_launch(uint32_t correlation) {
  struct launch* launch = &launches[place_of_correlation[correlation % PLACE_COUNT]];
  return launch->correlation == correlation && launch->time_ns != 0 ? launch : NULL;
}

bool is_noted(uint32_t correlation) { return find_launch(correlation) != NULL; }

const struct launch* finish_launch(uint32_t correlation) {
  struct launch* launch = find_launch(correlation);
  if (launch == NULL) return NULL;
  progress.launches_with_a_record += !launch->has_run && launch->kind != LAUNCH_UNAWAITED;
  launch->has_run = true;
  if (launch->time_ns > latest_run_launch_ns) latest_run_launch_ns = launch->time_ns;
  return launch;
}

/* Nothing tells how many kernels a graph has, so it is awaited until a later launch has run. */
static bool is_awaited(const struct launch* launch) {
  if (launch->kind == LAUNCH_UNAWAITED) return false;
  return !launch->has_run || (launch->kind == LAUNCH_GRAPH && launch->time_ns >= latest_run_launch_ns);
}

int64_t oldest_awaited_ns(int64_t now_ns) {
  if (added_count - settled_count > LAUNCH_COUNT) settled_count = added_count - LAUNCH_COUNT;
  for (; settled_count < added_count; ++settled_count) {
    const struct launch* launch = &launches[settled_count % LAUNCH_COUNT];
    if (is_awaited(launch)) return launch->time_ns;
  }
  return now_ns;
}
