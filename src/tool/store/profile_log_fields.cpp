#include "store/profile_log_fields.hpp"

#include <algorithm>

#include "os/system.hpp"
#include "store/comparison_json.hpp"
#include "store/input_limits.hpp"

namespace joules::store::schema {
namespace {

bool is_bounded(double value) { return std::abs(value) <= max_saved_number; }
bool is_amount(double value) { return value >= 0 && is_bounded(value); }
bool is_amount_or_unknown(double value) { return is_amount(value) || std::isnan(value); }

// A division by one that is almost 0 would overflow.
double read_real(protozero::pbf_reader& message) {
  const double value = message.get_double();
  return std::abs(value) < least_saved_number ? 0 : value;
}

}  // namespace

void read_path(const std::string& path, profile::CallTable& calls) {
  const std::size_t expected = calls.paths().size();
  require(calls.add_path(path) == expected, "a path is defined twice");
}

void read_function(Message<Function> message, profile::CallTable& calls) {
  using Field = Function;
  profile::Function function;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case bytes(Field::name):
        function.name = message.get_string();
        break;
      case number(Field::module):
        function.module = message.get_uint32();
        break;
      case number(Field::file):
        function.definition.file = message.get_uint32();
        break;
      case number(Field::line):
        function.definition.line = message.get_uint32();
        break;
      case number(Field::is_application):
        function.is_application = message.get_uint32() != 0;
        break;
      default:
        message.skip();
    }
  }
  require(std::max(function.module, function.definition.file) < calls.paths().size(),
          "a function names an unknown file");
  const std::size_t expected = calls.functions().size();
  require(calls.add_function(std::move(function)) == expected, "a function is defined twice");
}

void read_stacks(const std::vector<std::uint32_t>& numbers, profile::CallTable& calls,
                 std::vector<std::uint16_t>& depths) {
  for (std::size_t at = 0; at + 3 <= numbers.size(); at += 3) {
    const std::uint32_t expected = calls.stacks().size();
    require(numbers[at] < expected && numbers[at + 1] < calls.functions().size(),
            "a stack names an unknown caller or function");
    require(numbers[at] != profile::Trie::root || numbers[at + 2] == 0, "a function is inlined into nothing");
    require(calls.add_frame(numbers[at], numbers[at + 1], numbers[at + 2] != 0) == expected,
            "a stack is defined twice");
    require(depths[numbers[at]] < profile::max_stack_depth,
            "a stack is deeper than the limit of 16384 frames");
    depths.push_back(static_cast<std::uint16_t>(depths[numbers[at]] + 1));
  }
}

void read_sites(const std::vector<std::uint32_t>& numbers, profile::CallTable& calls) {
  for (std::size_t at = 0; at + 5 <= numbers.size(); at += 5) {
    const profile::Site site{
        numbers[at], {numbers[at + 1], numbers[at + 2]}, {numbers[at + 3], numbers[at + 4]}};
    require(site.stack != profile::Trie::root && site.stack < calls.stacks().size(),
            "a site names an unknown stack");
    require(std::max(site.line.file, site.application_line.file) < calls.paths().size(),
            "a site names an unknown file");
    const std::size_t expected = calls.sites().size();
    require(calls.add_site(site) == expected, "a site is defined twice");
  }
}

profile::Slice read_slice(Message<Slice> message, std::size_t domain_count, std::size_t site_count) {
  using Field = Slice;
  profile::Slice slice;
  attribute::Window& window = slice.window;
  std::vector<std::uint64_t> pairs;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case number(Field::start_ns):
        slice.start_ns = message.get_int64();
        break;
      case number(Field::end_ns):
        slice.end_ns = message.get_int64();
        break;
      case bytes(Field::domain_joules):
        slice.domain_joules = to_vector(message.get_packed_double());
        break;
      case real(Field::gpu_joules):
        slice.gpu_joules = read_real(message);
        break;
      case real(Field::joules):
        window.joules = read_real(message);
        break;
      case real(Field::running_seconds):
        window.running_seconds = read_real(message);
        break;
      case real(Field::profiler_cpu_seconds):
        window.profiler_cpu_seconds = read_real(message);
        break;
      case real(Field::other_cpu_seconds):
        window.other_cpu_seconds = read_real(message);
        break;
      case bytes(Field::activities):
        pairs = to_vector(message.get_packed_uint64());
        break;
      default:
        message.skip();
    }
  }
  require(0 <= slice.start_ns && slice.start_ns <= slice.end_ns && slice.domain_joules.size() == domain_count,
          "a slice is malformed");
  require(is_amount(window.joules) && is_bounded(slice.gpu_joules) && is_amount(window.running_seconds) &&
              is_amount(window.profiler_cpu_seconds) && is_bounded(window.other_cpu_seconds) &&
              std::all_of(slice.domain_joules.begin(), slice.domain_joules.end(),
                          [](double joules) { return is_bounded(joules) || std::isnan(joules); }),
          "a slice holds an impossible number");
  window.seconds = os::to_seconds(slice.end_ns - slice.start_ns);
  window.activities.reserve(pairs.size() / 2);
  for (std::size_t at = 0; at + 2 <= pairs.size(); at += 2) {
    require(pairs[at] < site_count, "a slice names an unknown site");
    require(pairs[at + 1] <= max_recording_ns, "a slice holds an impossible time");
    window.activities.push_back(
        {0, static_cast<double>(pairs[at + 1]) * 1e-9, static_cast<std::uint32_t>(pairs[at])});
  }
  return slice;
}

std::int64_t read_end_ns(Message<Slice> message, std::int64_t previous_end_ns) {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  while (message.next()) {
    if (message.tag_and_type() == number(Slice::start_ns)) {
      start_ns = message.get_int64();
    } else if (message.tag_and_type() == number(Slice::end_ns)) {
      end_ns = message.get_int64();
    } else {
      message.skip();
    }
  }
  require(previous_end_ns <= start_ns && start_ns <= end_ns, "the slices are out of order");
  require(end_ns <= max_recording_ns, "it is longer than the limit of three years");
  return end_ns;
}

void read_state(Message<State> message, const std::string& path, profile::Profile& profile) {
  using Field = State;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case bytes(Field::run_json):
        profile.run = read_run(message.get_string(), path);
        break;
      case number(Field::pid):
        profile.pid = static_cast<int>(message.get_int64());
        break;
      case number(Field::start_unix_ns):
        profile.start_unix_ns = message.get_int64();
        break;
      case bytes(Field::domain_name):
        profile.domain_names.push_back(message.get_string());
        break;
      case bytes(Field::sampler):
        profile.sampling.sampler = message.get_string();
        break;
      case number(Field::period_ns):
        profile.sampling.period_ns = message.get_int64();
        break;
      case number(Field::samples):
        profile.sampling.total = message.get_uint64();
        break;
      case number(Field::lost_samples):
        profile.sampling.lost = message.get_uint64();
        break;
      case number(Field::truncated_samples):
        profile.sampling.truncated = message.get_uint64();
        break;
      case number(Field::attribution_is_time):
        profile.attribution =
            message.get_uint32() != 0 ? profile::Attribution::time : profile::Attribution::fit;
        break;
      case bytes(Field::filter):
        profile.filters.push_back(message.get_string());
        break;
      case real(Field::baseline_cpu_watts):
        if (!profile.run.baseline) profile.run.baseline.emplace();
        profile.run.baseline->cpu_watts = read_real(message);
        break;
      default:
        message.skip();
    }
  }
  require(0 <= profile.start_unix_ns && profile.start_unix_ns <= max_unix_ns, "its start is no time");
  require(profile.domain_names.size() <= max_saved_domains, "it has more than the limit of 512 domains");
  require(!profile.run.baseline || is_amount_or_unknown(profile.run.baseline->cpu_watts),
          "its baseline is no power");
}

attribute::PowerWeights read_weights(Message<Weights> message) {
  using Field = Weights;
  attribute::PowerWeights weights;
  std::vector<float> errors;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case real(Field::static_watts):
        weights.static_watts = read_real(message);
        break;
      case real(Field::baseline_watts):
        weights.baseline_watts = read_real(message);
        break;
      case real(Field::mean_watts):
        weights.mean_watts = read_real(message);
        break;
      case real(Field::other_watts):
        weights.other_watts = read_real(message);
        break;
      case bytes(Field::path_watts):
        weights.path_watts = to_vector(message.get_packed_double());
        break;
      case bytes(Field::path_errors_watts):
        errors = to_vector(message.get_packed_float());
        break;
      default:
        message.skip();
    }
  }
  require(is_amount(weights.static_watts) && is_amount_or_unknown(weights.baseline_watts) &&
              is_amount(weights.mean_watts) && is_amount(weights.other_watts) &&
              std::all_of(weights.path_watts.begin(), weights.path_watts.end(), is_bounded),
          "a weight is no power");
  constexpr std::size_t draws = attribute::PowerWeights::error_draw_count;
  weights.path_errors_watts.resize(errors.size() / draws);
  for (std::size_t path = 0; path < weights.path_errors_watts.size(); ++path)
    std::copy_n(&errors[path * draws], draws, weights.path_errors_watts[path].begin());
  return weights;
}

}  // namespace joules::store::schema
