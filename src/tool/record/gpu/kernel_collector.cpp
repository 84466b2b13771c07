#include "record/gpu/kernel_collector.hpp"

#include "os/system.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::record {
namespace {

// Copies, and a graph's later kernels, are not awaited one by one.
constexpr std::int64_t kernel_settling_ns = os::second_ns;
constexpr std::int64_t longest_kernel_wait_ns = 3600 * os::second_ns;
// With these, the collector stays under about 100 MB.
constexpr std::size_t max_waiting_kernels = 300'000;
constexpr std::size_t max_unplaced_kernels = 100'000;
constexpr std::size_t max_whole_stacks = 15'000;
constexpr std::size_t max_shortened_keys = 100'000;
// About half of them are the tracer's and CUDA's own.
constexpr std::size_t frames_of_a_shortened_stack = 16;
constexpr std::size_t max_kernel_names = 100'000;
constexpr std::uint32_t max_sites_with_stacks = 50'000;
constexpr std::size_t most_named_failures = 4;
constexpr double least_warned_kernel_share = 0.01;

}  // namespace

KernelCollector::KernelCollector(std::vector<std::string> uuids)
    : uuids_(std::move(uuids)), pools_(uuids_.size() + 1) {}

void KernelCollector::add(std::uint64_t connection, std::span<sample::CudaEvent> events,
                          std::int64_t now_ns) {
  has_met_cuda_ = true;
  const auto [entry, is_new] = processes_.try_emplace(connection);
  Process& process = entry->second;
  if (is_new) process.complete_until_ns = now_ns;
  for (sample::CudaEvent& event : events) std::visit([&](auto& kind) { add(process, kind); }, event);
  if (!events.empty() && std::holds_alternative<sample::CudaEnd>(events.back())) processes_.erase(entry);
}

void KernelCollector::add(Process& process, sample::CudaWork work) {
  const auto pool = process.pool_of_device.find(work.device);
  if (pool == process.pool_of_device.end()) {
    process.unplaced.push_back(work);
    if (process.unplaced.size() >= max_unplaced_kernels) place_the_rest(process);
    return;
  }
  ++record_count_;
  if (const auto shortened = process.shortened_keys.find(work.stack);
      shortened != process.shortened_keys.end())
    work.stack = shortened->second;
  if (work.is_sample != 0 && symbols_.contains(work.name) && process.stacks.contains(work.stack))
    process.sampled_stacks[work.name] = work.stack;
  if (!start_ns_ || work.end_ns <= *start_ns_) return;
  const double seconds = os::to_seconds(work.end_ns - work.start_ns);
  kernel_seconds_ += seconds;
  if (pool->second == uuids_.size()) unmetered_seconds_ += seconds;
  Pool& its = pools_[pool->second];
  its.latest_kernel_ns = std::max(its.latest_kernel_ns, work.end_ns - *start_ns_);
  its.binner.add({std::max<std::int64_t>(0, work.start_ns - *start_ns_), work.end_ns - *start_ns_,
                  site_of(process, work)});
}

std::uint32_t KernelCollector::site_of(Process& process, const sample::CudaWork& work) {
  std::pair key(work.name, work.stack);
  if (const auto known = process.sites.find(key); known != process.sites.end() && work.stack != 0)
    return known->second;
  const auto symbol = symbols_.find(work.name);
  if (symbol == symbols_.end()) key.first = 0;
  if (!process.stacks.contains(work.stack) || site_count_ >= max_sites_with_stacks) {
    guessed_stack_seconds_ += os::to_seconds(work.end_ns - work.start_ns);
    const auto sampled = process.sampled_stacks.find(work.name);
    key.second = sampled != process.sampled_stacks.end() ? sampled->second : 0;
    const bool has_room = site_count_ < max_sites_with_stacks || process.sites.contains(key);
    if (!has_room || !process.stacks.contains(key.second)) key.second = 0;
  }
  const auto [entry, is_new] = process.sites.try_emplace(key, site_count_);
  if (!is_new) return entry->second;
  delivery_.sites.push_back(
      {symbol != symbols_.end() ? symbol->second : std::make_shared<const std::string>("[too many kernels]"),
       key.second != 0 ? process.stacks.at(key.second) : nullptr});
  return site_count_++;
}

void KernelCollector::add(Process& process, const sample::CudaProgress& progress) {
  if (process.unplaced.empty()) process.complete_until_ns = progress.complete_until_ns;
  launch_count_ += progress.launches - process.progress.launches;
  lost_count_ += progress.lost - process.progress.lost;
  process.progress = progress;
}

void KernelCollector::add(Process& /*process*/, sample::CudaName& name) {
  if (symbols_.size() < max_kernel_names && !symbols_.contains(name.key))
    symbols_[name.key] = std::make_shared<const std::string>(std::move(name.symbol));
}

// Once there are too many, only the innermost frames are kept, which many stacks share.
void KernelCollector::add(Process& process, sample::CudaStack& stack) {
  std::uint64_t key = stack.key;
  if (key == 0 || process.stacks.contains(key)) return;
  if (process.stacks.size() >= max_whole_stacks) {
    std::vector<std::uint64_t>& addresses = stack.return_addresses;
    stack.is_complete &= addresses.size() <= frames_of_a_shortened_stack;
    addresses.resize(std::min(addresses.size(), frames_of_a_shortened_stack));
    addresses.shrink_to_fit();
    if (process.shortened_keys.size() >= max_shortened_keys) process.shortened_keys.clear();
    key = process.shortened_keys[stack.key] = std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(addresses.data()), addresses.size() * sizeof addresses[0]});
  }
  if (process.stacks.size() < 2 * max_whole_stacks && !process.stacks.contains(key))
    process.stacks[key] =
        std::make_shared<const LaunchingStack>(LaunchingStack{process.space, std::move(stack)});
}

void KernelCollector::add(Process& process, std::vector<sample::Mapping>& mappings) {
  for (sample::Mapping& mapping : mappings) {
    const unwind::Region* old = unwind::find_region(*process.space, mapping.begin);
    if (old != nullptr && old->file->mapping() == mapping) continue;
    const int pid = mapping.pid;
    if (const auto file = process.spaces.apply(std::move(mapping))) opener_.open(*file, pid);
  }
  if (!mappings.empty()) process.space = process.spaces.of(mappings.front().pid);
}

// A GPU that is hidden from the process may carry the number of one that is not. One that slept when the
// measurement began has no UUID here, and is known only if it is the only one.
void KernelCollector::add(Process& process, const sample::CudaDevice& device) {
  if (!device.is_visible && process.pool_of_device.contains(device.id)) return;
  const bool is_the_nameless = uuids_.size() == 1 && !uuids_.front().starts_with("GPU-");
  process.pool_of_device[device.id] =
      is_the_nameless ? 0 : std::find(uuids_.begin(), uuids_.end(), device.uuid) - uuids_.begin();
  for (const sample::CudaWork& work : std::exchange(process.unplaced, {})) add(process, work);
}

void KernelCollector::place_the_rest(Process& process) {
  for (const sample::CudaWork& work : std::exchange(process.unplaced, {})) {
    process.pool_of_device.try_emplace(work.device, uuids_.size() == 1 ? 0 : uuids_.size());
    add(process, work);
  }
}

void KernelCollector::add(Process& /*process*/, const sample::CudaFailure& failure) {
  if (failures_.size() < most_named_failures)
    failures_.insert(text::shorten(text::printable(failure.reason), 600));
}

void KernelCollector::add(Process& process, const sample::CudaEnd& /*end*/) {
  place_the_rest(process);
  unrecorded_count_ += process.progress.launches - process.progress.launches_with_a_record;
}

void KernelCollector::add(std::size_t pool, attribute::SensorStep step) {
  step.start_ns -= start_ns_.value();
  step.end_ns -= start_ns_.value();
  pools_[pool].steps.push_back(step);
  pools_[pool].latest_step_ns = step.end_ns;
}

bool KernelCollector::awaits_a_step() const {
  const auto is_behind = [](const Pool& pool) { return pool.latest_step_ns < pool.latest_kernel_ns; };
  return !processes_.empty() || std::any_of(pools_.begin(), pools_.end() - 1, is_behind);
}

std::int64_t KernelCollector::complete_until_ns(std::int64_t now_ns) const {
  std::int64_t until_ns = now_ns;
  for (const auto& [connection, process] : processes_)
    until_ns = std::min(until_ns, process.complete_until_ns);
  return std::max(until_ns, now_ns - longest_kernel_wait_ns);
}

void KernelCollector::close_steps(std::int64_t now_ns, bool is_last) {
  if (!start_ns_) return;
  if (is_last) {
    for (auto& [connection, process] : processes_) place_the_rest(process);
  }
  const std::int64_t until_ns =
      is_last ? INT64_MAX : complete_until_ns(now_ns) - kernel_settling_ns - *start_ns_;
  for (std::size_t number = 0; number < pools_.size(); ++number) {
    attribute::KernelBinner& binner = pools_[number].binner;
    std::deque<attribute::SensorStep>& steps = pools_[number].steps;
    for (;
         !steps.empty() && (steps.front().end_ns < until_ns || binner.waiting_count() > max_waiting_kernels);
         steps.pop_front())
      delivery_.windows.emplace_back(number, binner.close(steps.front()));
  }
}

domain::Warnings KernelCollector::warnings() const {
  domain::Warnings warnings;
  for (const std::string& failure : failures_) {
    warnings.push_back({"no_gpu_kernels", (record_count_ > 0 ? "a process's GPU kernels are missing: "
                                                             : "there are no GPU kernels: ") +
                                              failure});
  }
  if (record_count_ + launch_count_ == 0 && failures_.empty()) {
    warnings.push_back(
        {"no_gpu_kernels",
         has_met_cuda_
             ? "there are no GPU kernels: the program started CUDA, and launched none"
             : "there are no GPU kernels: no process started CUDA with the tracer; one that clears its "
               "environment, or runs in a container or on another node, needs Joules started in there"});
  }
  if (static_cast<double>(unrecorded_count_) >
      least_warned_kernel_share * static_cast<double>(launch_count_)) {
    warnings.push_back(
        {"unrecorded_gpu_launches",
         "CUPTI, CUDA's tracing library, gave no record of " + std::to_string(unrecorded_count_) +
             " of the " + std::to_string(launch_count_) +
             " launches: the program died first, a profiler inside it such as torch.profiler took "
             "CUPTI over, or this CUPTI is older than the GPU, and JOULES_CUPTI has to name a newer one"});
  }
  if (lost_count_ > 0) {
    warnings.push_back(
        {"lost_gpu_kernels", "CUPTI gave no valid time for " + std::to_string(lost_count_) +
                                 " of the kernels and copies, so they are missing; if the program "
                                 "ends while they are queued, call cudaDeviceSynchronize first"});
  }
  const auto warn_of = [&](double seconds, const char* code, const char* words) {
    if (seconds > least_warned_kernel_share * kernel_seconds_)
      warnings.push_back({code, text::percent(seconds / kernel_seconds_) + " of the kernels' time " + words});
  };
  double late_seconds = 0;
  for (const Pool& pool : pools_) late_seconds += pool.binner.late_seconds();
  warn_of(late_seconds, "late_gpu_kernels",
          "was reported too late to get energy, so those kernels' joules are too low; profile a shorter "
          "--duration");
  warn_of(guessed_stack_seconds_, "sampled_gpu_stacks",
          "is assigned to callers from a sample of the launching stacks, or to [unsampled], because there "
          "were too many different stacks to record each; the kernels' own rows are complete");
  warn_of(unmetered_seconds_, "unmetered_gpu_kernels",
          "was on a GPU whose energy is not measured; `joules doctor` says why");
  return warnings;
}

}  // namespace joules::record
