#include <mach/mach.h>
#include <pthread.h>

#include <span>

#include "os/thread.hpp"

namespace joules::os {
namespace {

std::optional<thread_basic_info> describe_thread(std::int64_t port) {
  thread_basic_info info{};
  mach_msg_type_number_t size = THREAD_BASIC_INFO_COUNT;
  if (::thread_info(static_cast<thread_t>(port), THREAD_BASIC_INFO, reinterpret_cast<thread_info_t>(&info),
                    &size) != KERN_SUCCESS)
    return std::nullopt;
  return info;
}

std::int64_t ns_of(const time_value_t& time) {
  return std::int64_t{time.seconds} * 1'000'000'000 + std::int64_t{time.microseconds} * 1'000;
}

}  // namespace

ThreadProbe::ThreadProbe() noexcept : id_(::pthread_mach_thread_np(::pthread_self())), clock_(id_) {}

std::optional<std::int64_t> ThreadProbe::cpu_ns() const noexcept {
  const auto info = describe_thread(clock_);
  return info ? std::optional(ns_of(info->user_time) + ns_of(info->system_time)) : std::nullopt;
}

std::optional<bool> ThreadProbe::is_asleep() const {
  const auto info = describe_thread(id_);
  return info ? std::optional(info->run_state != TH_STATE_RUNNING) : std::nullopt;
}

bool is_last_thread() {
  thread_act_array_t threads = nullptr;
  mach_msg_type_number_t count = 0;
  if (!main_thread_has_ended() || ::task_threads(mach_task_self(), &threads, &count) != KERN_SUCCESS)
    return false;
  for (const thread_t thread : std::span(threads, count)) ::mach_port_deallocate(mach_task_self(), thread);
  ::vm_deallocate(mach_task_self(), reinterpret_cast<vm_address_t>(threads), count * sizeof *threads);
  return count == 1;
}

}  // namespace joules::os
