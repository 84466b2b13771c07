#include <atomic>

#include "os/thread.hpp"

namespace joules::os {
namespace {

// The thread that loads the library stands for the main one.
std::atomic<bool> loader_has_ended{false};
[[maybe_unused]] const bool is_loader_watched =
    ThreadExitHook([](void* /*argument*/) { loader_has_ended = true; }).arm(&loader_has_ended);

}  // namespace

bool main_thread_has_ended() { return loader_has_ended; }

}  // namespace joules::os
