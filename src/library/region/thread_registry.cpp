#include "region/thread_registry.hpp"

#include <new>
#include <utility>

namespace joules::region {

RegionThread& ThreadRegistry::add_thread(std::size_t unique_number) {
  const std::lock_guard lock(mutex_);
  return threads_.try_emplace(unique_number, unique_number).first->second;
}

RegionPlace& ThreadRegistry::add_inner(RegionThread& thread, std::string_view name) {
  const std::lock_guard lock(mutex_);
  const std::uint32_t path = paths_.enter(thread.place().path, name);
  counts_of_path_.resize(paths_.size());
  RegionPlace& inner = thread.places[path];
  inner.path = path;
  inner.name = paths_.names()[paths_[path].innermost_name];
  if (inner.name == name) thread.remember_inner(inner);
  return inner;
}

void ThreadRegistry::remove_thread(RegionThread& thread) noexcept {
  const std::lock_guard lock(mutex_);
  try {
    for (const attribute::Activity& activity : sleep_.divide_cpu_time(take_thread_usage(thread)))
      usage_.ended_cpu_seconds_of_path[activity.path] += activity.cpu_seconds;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): its last moments count as unmarked work
  }
  threads_.erase(std::size_t{thread.number});
}

bool ThreadRegistry::has_threads() const {
  const std::lock_guard lock(mutex_);
  return !threads_.empty();
}

void ThreadRegistry::look_at_threads(bool note_sleep) {
  const std::lock_guard lock(mutex_);
  for (auto& [number, thread] : threads_) {
    ThreadUsage thread_usage = take_thread_usage(thread);
    if (thread_usage.cpu_seconds <= 0) continue;
    if (note_sleep && thread_usage.is_ambiguous()) sample_sleep(thread);
    usage_.threads.push_back(std::move(thread_usage));
  }
}

ThreadUsage ThreadRegistry::take_thread_usage(RegionThread& thread) {
  const std::int64_t cpu_ns = thread.probe.cpu_ns().value_or(thread.counted_cpu_ns);
  const std::int64_t now_ns = os::monotonic_ns();
  ThreadUsage thread_usage{.cpu_seconds =
                               os::to_seconds(cpu_ns - std::exchange(thread.counted_cpu_ns, cpu_ns))};
  for (auto& [path, place] : thread.places) {
    const std::uint64_t calls = place.calls.load(std::memory_order_relaxed);
    const std::int64_t elapsed_ns = place.elapsed_ns(now_ns);
    // Negative if the previous look counted on past a timestamp that the thread had yet to store.
    const std::int64_t new_ns = elapsed_ns - std::exchange(place.counted_ns, elapsed_ns);
    counts_of_path_[path].calls += calls - std::exchange(place.counted_calls, calls);
    counts_of_path_[path].ns += new_ns;
    if (new_ns > 0) thread_usage.path_times.push_back({path, os::to_seconds(new_ns)});
  }
  return thread_usage;
}

void ThreadRegistry::sample_sleep(const RegionThread& thread) {
  const RegionPlace& place = thread.place();
  const std::int64_t stopwatch = place.stopwatch;
  const std::optional<bool> is_asleep = thread.probe.is_asleep();
  // A thread that has moved on meanwhile may be asleep somewhere else.
  if (is_asleep && place.stopwatch == stopwatch && &thread.place() == &place)
    sleep_.add(place.path, *is_asleep);
}

ThreadRegistry::Usage ThreadRegistry::take_usage() {
  const std::lock_guard lock(mutex_);
  for (Counts& counts : counts_of_path_) counts.taken_ns = counts.ns;
  return std::exchange(usage_, {});
}

std::vector<attribute::Activity> ThreadRegistry::to_activities(const Usage& usage) const {
  std::map<std::uint32_t, double> cpu_seconds_of_path = usage.ended_cpu_seconds_of_path;
  const std::lock_guard lock(mutex_);
  for (const ThreadUsage& thread_usage : usage.threads) {
    for (const attribute::Activity& activity : sleep_.divide_cpu_time(thread_usage))
      cpu_seconds_of_path[activity.path] += activity.cpu_seconds;
  }
  std::vector<attribute::Activity> activities;
  activities.reserve(cpu_seconds_of_path.size());
  for (const auto& [path, cpu_seconds] : cpu_seconds_of_path) activities.push_back({path, cpu_seconds, path});
  return activities;
}

std::vector<std::uint32_t> ThreadRegistry::name_of_path() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::uint32_t> names(paths_.size());
  for (std::size_t path = 0; path < names.size(); ++path) names[path] = paths_[path].innermost_name;
  return names;
}

ThreadRegistry::Totals ThreadRegistry::totals() const {
  const std::lock_guard lock(mutex_);
  Totals totals{.names = {paths_.names().begin(), paths_.names().end()}, .overflowed = paths_.overflowed()};
  for (std::size_t path = 0; path < counts_of_path_.size(); ++path) {
    const Counts& counts = counts_of_path_[path];
    totals.paths.push_back({paths_[path], counts.calls, counts.ns, counts.ns - counts.taken_ns});
  }
  return totals;
}

}  // namespace joules::region
