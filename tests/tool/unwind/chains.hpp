// Optimised calls of known shape, each of which ends in the function that it is given.
#pragma once

namespace chains {

using Leaf = void (*)();

/// Loops without touching the stack, until `is_released` is set.
void spin();
extern volatile int is_released;

/// plain, inlined, sized_at_run_time, leaf.
void plain(Leaf leaf);
void recursive(int depth, Leaf leaf);
/// through_libc, qsort, compare, leaf.
void through_libc(Leaf leaf);
/// through_signal, raise, the signal's frame, handler, leaf.
void through_signal(Leaf leaf);
/// through_bare_code, code that has a frame pointer but no unwind table, leaf.
void through_bare_code(Leaf leaf);

}  // namespace chains
