#include "record/gpu/gpu_profile_builder.hpp"

#include "domain/measurement.hpp"
#include "symbols/demangle.hpp"
#include "text/cpp_name.hpp"
#include "text/strings.hpp"

namespace joules::record {
namespace {

// nvcc gives each kernel a host function of the same name, which calls a stub, which calls the runtime.
bool is_launch_plumbing(const symbols::Function& function, const std::string& kernel) {
  return function.name == kernel || text::contains(function.name, "__device_stub_") ||
         text::starts_with_any(text::base_name(function.module),
                               {"libjoules-cuda.so", "libcupti", "libcuda.so", "libcudart"}) ||
         text::starts_with_any(text::qualified_name(function.name),
                               {"cudaLaunch", "__cudaLaunch", "cudaGraphLaunch", "cudaMemcpy", "cudaMemset"});
}

}  // namespace

const symbols::Location& GpuProfileBuilder::leaf_named(const std::string& symbol, const char* module) {
  const auto [entry, is_new] = leaves_.try_emplace(symbol);
  auto& [function, location] = entry->second;
  if (!is_new) return location;
  function = {symbols::demangle(symbol), module};
  return location = {{&function}};
}

// A static runtime's own frames have no telling names, so all below the outermost known one go.
void GpuProfileBuilder::drop_launch_plumbing(const std::string& kernel, unwind::Stack& stack) {
  const auto is_plumbing = [&](const symbols::Frame& frame) {
    return is_launch_plumbing(*frame.function, kernel);
  };
  std::vector<const symbols::Location*>& locations = stack.locations;
  for (std::size_t index = locations.size(); index-- > 0;) {
    const symbols::Location& location = *locations[index];
    const auto first = std::find_if(location.begin(), location.end(), is_plumbing);
    if (first == location.end()) continue;
    const std::size_t kept = first - location.begin();
    if (kept > 0)
      locations[index] = &shortened_.try_emplace({&location, kept}, location.begin(), first).first->second;
    locations.erase(locations.begin(),
                    locations.begin() + static_cast<std::ptrdiff_t>(index) + (kept > 0 ? 0 : 1));
    return;
  }
}

std::uint32_t GpuProfileBuilder::record(const LaunchSite& site) {
  const symbols::Location& kernel = leaf_named(*site.symbol, profile::gpu_module);
  unwind::Stack stack{{&leaf_named(profile::unsampled_name, "")}, true};
  if (site.stack) {
    stack = unwinder_.name_stack(*site.stack->space, site.stack->addresses.return_addresses);
    stack.is_complete &= site.stack->addresses.is_complete;
    drop_launch_plumbing(kernel.front().function->name, stack);
  }
  stack.locations.insert(stack.locations.begin(), &kernel);
  return recorder_.record(stack);
}

// The meter's last reading lacks the step that was under way, which is wanted only for the kernels in it.
bool GpuProfileBuilder::is_counted(std::size_t pool, const attribute::GpuWindow& window,
                                   const Reading& reading) const {
  if (window.end_ns <= reading.window.end_ns) return true;
  if (!reading.is_last || window.start_ns >= reading.window.end_ns) return false;
  const detail::DomainData* metered = domain::find_domain(*reading.so_far, gpu_.pools[pool].domain);
  return !window.activities.empty() ||
         (metered != nullptr && pool_joules_[pool] + window.joules / 2 < metered->joules);
}

void GpuProfileBuilder::catch_up(const Reading& reading) {
  if (gpu_.pools.empty()) gpu_.pools = tracing_.pools();
  pool_joules_.resize(gpu_.pools.size());
  open_windows_.resize(gpu_.pools.size());
  // The windows so far have been logged by now.
  gpu_.bound_windows();
  if (reading.is_last) tracing_.finish(reading.window.end_ns);
  KernelDelivery delivery = tracing_.take();
  unwinder_.generated().expect_news();
  for (const LaunchSite& site : delivery.sites) site_of_launch_site_.push_back(record(site));
  std::move(delivery.windows.begin(), delivery.windows.end(), std::back_inserter(later_windows_));

  const auto enter = [&](std::size_t pool) {
    gpu_.pools[pool].windows.push_back(*std::exchange(open_windows_[pool], std::nullopt));
  };
  for (auto& [pool, window] : std::exchange(later_windows_, {})) {
    if (!is_counted(pool, window, reading)) {
      later_windows_.emplace_back(pool, std::move(window));
      continue;
    }
    if (gpu_.pools[pool].domain.empty() && window.activities.empty()) continue;
    pool_joules_[pool] += window.joules;
    for (attribute::GpuActivity& activity : window.activities)
      activity.site = site_of_launch_site_[activity.site];
    std::optional<attribute::GpuWindow>& open = open_windows_[pool];
    if (!open) open = {window.start_ns};
    open->extend(window);
    if (open->end_ns - open->start_ns >= gpu_.least_window_ns) enter(pool);
  }
  for (std::size_t pool = 0; reading.is_last && pool < open_windows_.size(); ++pool) {
    if (open_windows_[pool]) enter(pool);
  }
}

}  // namespace joules::record
