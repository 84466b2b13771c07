#include "store/gpu_log.hpp"

#include <protozero/pbf_builder.hpp>

#include "os/system.hpp"
#include "store/profile_log_values.hpp"

namespace joules::store {
namespace {

using attribute::GpuActivity;
using attribute::PowerErrors;
using protozero::pbf_builder;
using protozero::pbf_reader;
using schema::Gpu;
using schema::is_amount;
using schema::is_bounded;
using schema::require;

constexpr std::size_t numbers_of_an_activity = 3;
constexpr std::size_t times_of_an_activity = 4;
constexpr std::size_t draws_of_a_site = 2 * PowerErrors::draw_count;

void add_gpu_window(pbf_builder<Gpu>& gpu, std::uint32_t pool, const attribute::GpuWindow& window) {
  using Field = schema::GpuWindow;
  pbf_builder<Field> message(gpu, Gpu::window);
  message.add_uint32(Field::pool, pool);
  message.add_int64(Field::start_ns, window.start_ns);
  message.add_int64(Field::end_ns, window.end_ns);
  message.add_double(Field::joules, window.joules);
  std::vector<std::uint32_t> numbers;
  std::vector<float> times;
  for (const GpuActivity& each : window.activities) {
    numbers.insert(numbers.end(), {each.site, each.is_overlapped ? 1U : 0U, each.launches});
    times.insert(times.end(), {each.run_seconds, each.shared_seconds, each.seen_seconds, each.edge_seconds});
  }
  message.add_packed_uint32(Field::activities, numbers.begin(), numbers.end());
  message.add_packed_float(Field::seconds, times.begin(), times.end());
}

void read_gpu_pool(const schema::Fields<schema::GpuPool>& fields, profile::GpuProfile& gpu) {
  using Field = schema::GpuPool;
  gpu.pools.push_back(
      {fields.string(Field::domain), fields.string(Field::uuid), fields.real(Field::start_watts)});
  require(gpu.pools.size() <= max_saved_domains, "it has more than the limit of 512 GPUs");
  require(is_amount(gpu.pools.back().start_watts), "a GPU's power is impossible");
}

void read_gpu_window(const schema::Fields<schema::GpuWindow>& fields, profile::GpuProfile& gpu) {
  using Field = schema::GpuWindow;
  const auto pool = fields.integer<std::uint64_t>(Field::pool);
  require(pool < gpu.pools.size(), "a window names an unknown GPU");
  std::vector<attribute::GpuWindow>& windows = gpu.pools[pool].windows;
  attribute::GpuWindow window{fields.integer<std::int64_t>(Field::start_ns),
                              fields.integer<std::int64_t>(Field::end_ns), fields.real(Field::joules)};
  require((windows.empty() ? -max_recording_ns : windows.back().end_ns) <= window.start_ns &&
              window.start_ns < window.end_ns && window.end_ns <= max_recording_ns,
          "a GPU's windows are out of order");
  require(is_amount(window.joules), "a window holds an impossible number");
  const auto numbers = fields.packed(Field::activities, &pbf_reader::get_packed_uint32);
  const auto times = fields.packed(Field::seconds, &pbf_reader::get_packed_float);
  const std::size_t count = numbers.size() / numbers_of_an_activity;
  require(times.size() == count * times_of_an_activity, "a GPU's window is malformed");
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint32_t* number = &numbers[index * numbers_of_an_activity];
    const float* time = &times[index * times_of_an_activity];
    require(number[0] < gpu.kernels.calls.sites().size(), "a window names an unknown kernel");
    const auto is_time = [](float seconds) {
      return seconds >= 0 && seconds <= os::to_seconds(max_recording_ns);
    };
    require(std::all_of(time, time + 3, is_time) && is_time(std::abs(time[3])),
            "a window holds an impossible time");
    window.activities.push_back({number[0], number[1] != 0, number[2], time[0], time[1], time[2], time[3]});
  }
  windows.push_back(std::move(window));
}

attribute::GpuShares read_gpu_shares(const schema::Fields<schema::GpuShares>& fields,
                                     std::size_t site_count) {
  using Field = schema::GpuShares;
  const auto amount = [&](Field field) {
    require(is_amount(fields.real(field)), "a GPU's share is impossible");
    return fields.real(field);
  };
  attribute::GpuShares shares{{},
                              amount(Field::idle_joules),
                              amount(Field::idle_seconds),
                              amount(Field::unexplained_joules),
                              amount(Field::kernels_margin_joules),
                              amount(Field::idle_margin_joules),
                              amount(Field::unexplained_margin_joules),
                              fields.real(Field::unseen_joules)};
  const auto joules = fields.packed(Field::joules, &pbf_reader::get_packed_double);
  const auto seconds = fields.packed(Field::run_seconds, &pbf_reader::get_packed_double);
  const auto launches = fields.packed(Field::launches, &pbf_reader::get_packed_uint64);
  const auto draws = fields.packed(Field::errors_joules, &pbf_reader::get_packed_float);
  require(joules.size() <= site_count && seconds.size() == joules.size() &&
              launches.size() == joules.size() && draws.size() == joules.size() * draws_of_a_site,
          "the kernels' shares are malformed");
  require(std::all_of(joules.begin(), joules.end(), is_amount) &&
              std::all_of(seconds.begin(), seconds.end(), is_amount) && is_bounded(shares.unseen_joules),
          "a kernel's share is impossible");
  for (std::size_t site = 0; site < joules.size(); ++site) {
    PowerErrors errors;
    std::copy_n(&draws[site * draws_of_a_site], PowerErrors::draw_count, errors.fitted.begin());
    std::copy_n(&draws[site * draws_of_a_site + PowerErrors::draw_count], PowerErrors::draw_count,
                errors.unfitted.begin());
    shares.by_site.push_back({joules[site], seconds[site], launches[site], errors});
  }
  return shares;
}

}  // namespace

void GpuLogWriter::add_news(const profile::GpuProfile& gpu, std::string& message) {
  pbf_builder<Gpu> fields(message);
  fields.add_bool(Gpu::attribution_is_time, gpu.kernels.attribution == profile::Attribution::time);
  for (std::uint32_t number = 0; number < gpu.pools.size(); ++number) {
    const attribute::GpuPool& pool = gpu.pools[number];
    if (number == written_until_ns_.size()) {
      written_until_ns_.push_back(INT64_MIN);
      pbf_builder<schema::GpuPool> about(fields, Gpu::pool);
      about.add_string(schema::GpuPool::domain, pool.domain);
      about.add_string(schema::GpuPool::uuid, pool.uuid);
      about.add_double(schema::GpuPool::start_watts, pool.start_watts);
    }
    std::int64_t& until_ns = written_until_ns_[number];
    const auto is_written = [&](const attribute::GpuWindow& window) { return window.end_ns <= until_ns; };
    for (auto window = std::partition_point(pool.windows.begin(), pool.windows.end(), is_written);
         window != pool.windows.end(); ++window) {
      add_gpu_window(fields, number, *window);
      until_ns = window->end_ns;
    }
  }
}

void GpuLogWriter::add_shares(const attribute::GpuShares& shares, std::string& message) {
  using Field = schema::GpuShares;
  std::vector<double> joules;
  std::vector<double> seconds;
  std::vector<std::uint64_t> launches;
  std::vector<float> draws;
  for (const attribute::KernelShare& site : shares.by_site) {
    joules.push_back(site.joules);
    seconds.push_back(site.run_seconds);
    launches.push_back(site.launches);
    draws.insert(draws.end(), site.errors_joules.fitted.begin(), site.errors_joules.fitted.end());
    draws.insert(draws.end(), site.errors_joules.unfitted.begin(), site.errors_joules.unfitted.end());
  }
  pbf_builder<Gpu> gpu(message);
  pbf_builder<Field> fields(gpu, Gpu::shares);
  fields.add_packed_double(Field::joules, joules.begin(), joules.end());
  fields.add_packed_double(Field::run_seconds, seconds.begin(), seconds.end());
  fields.add_packed_uint64(Field::launches, launches.begin(), launches.end());
  fields.add_packed_float(Field::errors_joules, draws.begin(), draws.end());
  fields.add_double(Field::idle_joules, shares.idle_joules);
  fields.add_double(Field::idle_seconds, shares.idle_seconds);
  fields.add_double(Field::unexplained_joules, shares.unexplained_joules);
  fields.add_double(Field::kernels_margin_joules, shares.kernels_margin_joules);
  fields.add_double(Field::idle_margin_joules, shares.idle_margin_joules);
  fields.add_double(Field::unexplained_margin_joules, shares.unexplained_margin_joules);
  fields.add_double(Field::unseen_joules, shares.unseen_joules);
}

bool read_gpu_field(pbf_reader& message, profile::GpuProfile& gpu) {
  const std::uint32_t field = message.tag_and_type();
  if (field == schema::bytes(Gpu::pool)) {
    read_gpu_pool(schema::Fields<schema::GpuPool>(message.get_message()), gpu);
  } else if (field == schema::bytes(Gpu::window)) {
    read_gpu_window(schema::Fields<schema::GpuWindow>(message.get_message()), gpu);
  } else if (field == schema::bytes(Gpu::shares)) {
    gpu.shares = read_gpu_shares(schema::Fields<schema::GpuShares>(message.get_message()),
                                 gpu.kernels.calls.sites().size());
  } else if (field == protozero::tag_and_type(Gpu::attribution_is_time, protozero::pbf_wire_type::varint)) {
    gpu.kernels.attribution =
        message.get_uint32() != 0 ? profile::Attribution::time : profile::Attribution::fit;
  } else {
    return false;
  }
  return true;
}

}  // namespace joules::store
