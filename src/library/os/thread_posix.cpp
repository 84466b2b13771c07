#include <pthread.h>
#include <unistd.h>

#include "os/thread.hpp"

namespace joules::os {

ThreadExitHook::ThreadExitHook(void (*on_exit)(void*)) noexcept : on_exit_(on_exit) {
  if (pthread_key_t key{}; ::pthread_key_create(&key, on_exit_) == 0) key_ = key;
}

bool ThreadExitHook::arm(void* argument) const noexcept {
  return key_ && ::pthread_setspecific(static_cast<pthread_key_t>(*key_), argument) == 0;
}

std::int64_t process_id() noexcept { return ::getpid(); }

}  // namespace joules::os
