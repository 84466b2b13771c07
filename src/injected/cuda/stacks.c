/* Unwinding a stack takes far longer than a launch does. But a program launches from few places, so each
 * stack is unwound once, and then known again by the return addresses that lie in the same words of memory.
 */
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#include "injected/cuda/tracer.h"

enum { TEST_COUNT = 1 << 16, BRANCH_COUNT = 1 << 15, MAX_WORDS = 2 * TRACER_MAX_FRAMES };

/* New stacks may take 0.5 µs for each launch and 1 % of the time, and can save up this much. */
enum { CREDIT_FOR_A_LAUNCH_NS = 500, MOST_CREDIT_NS = 250000000 };

/* The known stacks are a tree of tests. If a word holds its value, the next test follows in the array, and
 * otherwise a branch may lead to another. A test without a word is a leaf, whose value is its stack's key. */
struct test {
  const uint64_t* word;
  uint64_t value;
  /* These are a leaf's. */
  uint32_t hits;
  bool has_misled;
};

struct branch {
  /* Made of the test that failed, and what its word held. The roots are by the depth of the stack. */
  uint64_t key;
  /* 0 in a free place. */
  size_t test;
};

static struct test tests[TEST_COUNT];
static size_t used_tests = 1;
static struct branch branches[BRANCH_COUNT];
static size_t used_branches;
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

/* The branch, or the free place for it. */
static struct branch* find_branch(size_t test, uint64_t value) {
  const uint64_t key = extend_key(extend_key(1, test), value);
  size_t index = key % BRANCH_COUNT;
  while (branches[index].test != 0 && branches[index].key != key) index = (index + 1) % BRANCH_COUNT;
  branches[index].key = key;
  return &branches[index];
}

/* Returns the stack's leaf, or null and the branch that is missing. A word is read only once all frames below
 * it have matched, so it lies on this stack. */
static struct test* find_leaf(const uint64_t* start, struct branch** missing, const uint64_t** last_word) {
  *last_word = start;
  for (*missing = find_branch(0, (uintptr_t)start); (*missing)->test != 0;) {
    struct test* test = &tests[(*missing)->test];
    while (test->word != NULL && *test->word == test->value) ++test;
    if (test->word == NULL) return test;
    *last_word = test->word;
    *missing = find_branch((size_t)(test - tests), *test->word);
  }
  return NULL;
}

/* x86-64 pushes a return address right below the caller's frame. AArch64 saves it anywhere in the callee's,
 * perhaps signed, and an old copy looks the same, so all that match are kept. */
static void note_words(struct walk* walk, uint64_t address, const uint64_t* frame_end) {
  const size_t earlier_count = walk->word_count;
#ifdef __x86_64__
  const uint64_t* word = frame_end - 1;
#else
  enum { MOST_FRAME_WORDS = 1 << 17 };
  const uint64_t* word = frame_end - walk->lowest <= MOST_FRAME_WORDS ? walk->lowest : frame_end;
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
  if (used_tests + walk->word_count >= TEST_COUNT || used_branches > BRANCH_COUNT / 2) {
    memset(branches, 0, sizeof branches);
    used_tests = 1;
    used_branches = 0;
  }
  struct branch* missing = NULL;
  const uint64_t* last_word = NULL;
  struct test* leaf = find_leaf(start, &missing, &last_word);
  if (leaf != NULL) {
    leaf->has_misled |= leaf->value != stack;
    return;
  }
  missing->test = used_tests;
  ++used_branches;
  /* The words up to the one that failed have been tested, unless a frame's size has changed. */
  size_t first = walk->word_count;
  while (first > 0 && walk->words[first - 1] != last_word) --first;
  for (size_t index = first; index < walk->word_count; ++index)
    tests[used_tests++] = (struct test){walk->words[index], *walk->words[index]};
  tests[used_tests++] = (struct test){NULL, stack};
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
  stack |= 1U; /* 0 stands for none */
  post(TRACER_STACK, &stack, sizeof stack, walk.addresses, walk.address_count * sizeof walk.addresses[0]);
  if (walk.is_known_again) remember(start, &walk, stack);
  return stack;
}

/* Where a frame is aligned or has an alloca, another caller's old return address may still lie in its
 * padding. So a known stack is unwound again now and then, at random, and at first often. */
static bool is_check_due(struct test* leaf) {
  static uint64_t draws;
  if (leaf->hits < UINT32_MAX) ++leaf->hits;
  const uint64_t draw = extend_key(extend_key(0, ++draws), 0);
  return draw % leaf->hits < 2 || (draw >> 32U) % 2048 == 0;
}

uint64_t take_stack(int64_t now_ns, bool* is_new) {
  const uint64_t* start = __builtin_frame_address(0);
  credit_ns += CREDIT_FOR_A_LAUNCH_NS + (now_ns - credited_until_ns) / 100;
  credited_until_ns = now_ns;
  if (credit_ns > MOST_CREDIT_NS) credit_ns = MOST_CREDIT_NS;
  struct branch* missing = NULL;
  const uint64_t* last_word = NULL;
  struct test* leaf = find_leaf(start, &missing, &last_word);
  const bool is_known = leaf != NULL && !leaf->has_misled;
  *is_new = !is_known && credit_ns > 0;
  if (credit_ns <= 0 || (is_known && !is_check_due(leaf))) return is_known ? leaf->value : 0;
  const int64_t cpu_before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  const uint64_t stack = unwind(start);
  credit_ns -= clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
  return stack;
}
