/* Unwinding a stack takes far longer than a launch does. But a program launches from few places, so each
 * stack is unwound once, and then known again by the return addresses that lie in the same words of memory.
 */
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#include "injected/cuda/tracer.h"

enum { STEP_COUNT = 1 << 17, MAX_WORDS = 2 * TRACER_MAX_FRAMES };

/* New stacks may take 1 µs for each launch and 1 % of the time, and can save up this much. */
enum { CREDIT_FOR_A_LAUNCH_NS = 1000, MOST_CREDIT_NS = 250000000 };

/* The key stands for a place on the stack and the return addresses so far. */
struct step {
  uint64_t key;
  /* Even: the word that holds the next return address. Odd: the key of the whole stack. */
  uint64_t next;
};

static struct step steps[STEP_COUNT];
static size_t used_steps;
static int64_t credit_ns = MOST_CREDIT_NS;
static int64_t credited_until_ns;
static unsigned long long posted_load_count;

struct walk {
  uint64_t addresses[TRACER_MAX_FRAMES + 1];
  size_t address_count;
  const uint64_t* words[MAX_WORDS];
  size_t word_count;
  /* Words below this belong to the walk itself. */
  const uint64_t* lowest;
  bool is_known_again;
};

static struct step* find_step(uint64_t key) {
  size_t index = key % STEP_COUNT;
  while (steps[index].next != 0 && steps[index].key != key) index = (index + 1) % STEP_COUNT;
  return &steps[index];
}

static void set_step(uint64_t key, uint64_t next) {
  struct step* step = find_step(key);
  used_steps += step->next == 0;
  *step = (struct step){key, next};
}

/* A word is read only once all frames below it have matched, so it lies in a frame that is live. */
static uint64_t find_known_stack(const uint64_t* start) {
  for (uint64_t key = extend_key(1, (uintptr_t)start);;) {
    const uint64_t next = find_step(key)->next;
    if (next == 0 || next % 2 == 1) return next;
    key = extend_key(key, *(const uint64_t*)next); /* NOLINT(performance-no-int-to-ptr) */
  }
}

/* x86-64 pushes a return address right below the caller's frame. AArch64 saves it anywhere in the callee's,
 * perhaps signed, and an old copy looks the same, so all that match are kept. */
static void note_words(struct walk* walk, uint64_t address, const uint64_t* frame_end) {
  enum { MOST_FRAME_WORDS = 1 << 17 };
  const size_t earlier_count = walk->word_count;
  const uint64_t* word = frame_end - walk->lowest <= MOST_FRAME_WORDS ? walk->lowest : frame_end;
#ifdef __x86_64__
  word = frame_end - 1;
#endif
  for (; word < frame_end && walk->word_count < MAX_WORDS; ++word) {
    if (*word << 16U == address << 16U) walk->words[walk->word_count++] = word;
  }
  walk->is_known_again &= walk->word_count > earlier_count;
  walk->lowest = frame_end;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context* context, void* state) {
  struct walk* walk = state;
  const uint64_t address = _Unwind_GetIP(context);
  const uint64_t* frame_end =
      (const uint64_t*)_Unwind_GetCFA(context); /* NOLINT(performance-no-int-to-ptr) */
  if (address == 0 || frame_end <= walk->lowest) return _URC_NO_REASON;
  const bool is_too_deep = walk->address_count == TRACER_MAX_FRAMES;
  walk->addresses[walk->address_count++] = is_too_deep ? 0 : address;
  if (is_too_deep) return _URC_END_OF_STACK;
  note_words(walk, address, frame_end);
  return _URC_NO_REASON;
}

static int count_loads(struct dl_phdr_info* object, size_t size, void* count) {
  (void)size;
  *(unsigned long long*)count = object->dlpi_adds + object->dlpi_subs;
  return 1;
}

static void post_mappings(void) {
  FILE* file = fopen("/proc/self/maps", "re");
  if (file == NULL) return;
  char* text = NULL;
  size_t capacity = 0;
  const ssize_t size = getdelim(&text, &capacity, '\0', file);
  if (size > 0) post(TRACER_MAPPINGS, NULL, 0, text, (size_t)size);
  free(text);
  fclose(file);
}

static void remember(const uint64_t* start, const struct walk* walk, uint64_t stack) {
  if (used_steps > STEP_COUNT / 2) {
    memset(steps, 0, sizeof steps);
    used_steps = 0;
  }
  uint64_t key = extend_key(1, (uintptr_t)start);
  for (size_t index = 0; index < walk->word_count; ++index) {
    set_step(key, (uintptr_t)walk->words[index]);
    key = extend_key(key, *walk->words[index]);
  }
  set_step(key, stack);
}

/* The unwinder takes the loader's lock, so ours is released meanwhile. */
static __attribute__((noinline)) uint64_t unwind(const uint64_t* start) {
  struct walk walk = {.lowest = start, .is_known_again = true};
  unsigned long long load_count = 0;
  unlock_tracer();
  _Unwind_Backtrace(visit_frame, &walk);
  dl_iterate_phdr(count_loads, &load_count);
  lock_tracer();
  if (load_count != posted_load_count) post_mappings();
  posted_load_count = load_count;
  uint64_t stack = 1;
  for (size_t index = 0; index < walk.address_count; ++index)
    stack = extend_key(stack, walk.addresses[index]);
  stack |= 1U;
  post(TRACER_STACK, &stack, sizeof stack, walk.addresses, walk.address_count * sizeof walk.addresses[0]);
  if (walk.is_known_again) remember(start, &walk, stack);
  return stack;
}

uint64_t take_stack(int64_t now_ns, bool* is_new) {
  const uint64_t* start = __builtin_frame_address(0);
  credit_ns += CREDIT_FOR_A_LAUNCH_NS + (now_ns - credited_until_ns) / 100;
  credited_until_ns = now_ns;
  if (credit_ns > MOST_CREDIT_NS) credit_ns = MOST_CREDIT_NS;
  uint64_t stack = find_known_stack(start);
  *is_new = stack == 0 && credit_ns > 0;
  if (!*is_new) return stack;
  const int64_t cpu_before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  stack = unwind(start);
  credit_ns -= clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
  return stack;
}
