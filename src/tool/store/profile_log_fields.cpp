#include "store/profile_log_fields.hpp"

#include <algorithm>

#include "os/system.hpp"
#include "store/gpu_log.hpp"
#include "store/run_json.hpp"

#include "text/cpp_name.hpp"

namespace joules::store::schema {
namespace {

profile::Function read_function(const Fields<Function>& fields, const profile::CallTable& calls) {
  profile::Function function{
      fields.string(Function::name),
      fields.integer<std::uint32_t>(Function::module),
      {fields.integer<std::uint32_t>(Function::file), fields.integer<std::uint32_t>(Function::line)},
      fields.integer<bool>(Function::is_application),
      fields.integer<bool>(Function::is_local),
      fields.integer<bool>(Function::is_implicit)};
  require(std::max(function.module, function.definition.file) < calls.paths().size(),
          "a function names an unknown file");
  return function;
}

// An entry either replaces an earlier one, or is the next.
template <typename Entry>
void set_task(const Fields<Task>& fields, Entry entry, std::vector<Entry>& entries) {
  const auto number = fields.integer<std::uint64_t>(Task::number);
  require(number <= entries.size(), "a process or thread is defined out of turn");
  entry.name = fields.string(Task::name);
  entry.count = fields.integer<std::uint32_t>(Task::count, 1);
  (number < entries.size() ? entries[number] : entries.emplace_back()) = std::move(entry);
}

void read_process(const Fields<Task>& fields, profile::TaskTable& tasks) {
  set_task(fields,
           profile::Process{.pid = fields.integer<int>(Task::id),
                            .parent = fields.integer<int>(Task::owner),
                            .arguments = fields.strings(Task::argument)},
           tasks.processes);
}

void read_thread(const Fields<Task>& fields, profile::TaskTable& tasks) {
  const profile::Thread thread{fields.integer<std::uint32_t>(Task::owner), fields.integer<int>(Task::id)};
  require(thread.process < tasks.processes.size(), "a thread names an unknown process");
  set_task(fields, thread, tasks.threads);
}

void read_call_lines(const std::vector<std::uint32_t>& numbers, profile::CallTable& calls) {
  for (std::size_t at = 0; at + 3 <= numbers.size(); at += 3) {
    const std::uint32_t expected = calls.call_lines().size();
    require(numbers[at] < expected && numbers[at + 1] < calls.paths().size(),
            "a call names an unknown caller or file");
    require(calls.add_call_line(numbers[at], {numbers[at + 1], numbers[at + 2]}) == expected,
            "a call is defined twice");
  }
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

void read_sites(const std::vector<std::uint32_t>& numbers, std::vector<std::uint32_t> callers,
                profile::CallTable& calls) {
  callers.resize(numbers.size() / 5);
  for (std::size_t at = 0; at + 5 <= numbers.size(); at += 5) {
    const profile::Site site{
        numbers[at], {numbers[at + 1], numbers[at + 2]}, {numbers[at + 3], numbers[at + 4]}, callers[at / 5]};
    require(site.callers < calls.call_lines().size(), "a site names an unknown call");
    require(site.stack != profile::Trie::root && site.stack < calls.stacks().size(),
            "a site names an unknown stack");
    require(std::max(site.line.file, site.application_line.file) < calls.paths().size(),
            "a site names an unknown file");
    const std::size_t expected = calls.sites().size();
    require(calls.add_site(site) == expected, "a site is defined twice");
  }
}

// All that reads the windows later relies on their order.
std::int64_t read_end_ns(const Fields<Window>& fields, std::int64_t previous_end_ns) {
  const auto start_ns = fields.integer<std::int64_t>(Window::start_ns);
  const auto end_ns = fields.integer<std::int64_t>(Window::end_ns);
  require(previous_end_ns <= start_ns && start_ns <= end_ns, "the windows are out of order");
  require(end_ns <= max_recording_ns, "it is longer than the limit of three years");
  return end_ns;
}

attribute::PowerWeights read_weights(protozero::pbf_reader message) {
  const Fields<Weights> fields(message);
  attribute::PowerWeights weights{
      fields.real(Weights::static_watts, 1), fields.real(Weights::baseline_watts, NAN),
      fields.real(Weights::mean_watts), fields.real(Weights::other_watts),
      fields.packed(Weights::path_watts, &protozero::pbf_reader::get_packed_double)};
  weights.task_watts = fields.packed(Weights::task_watts, &protozero::pbf_reader::get_packed_double);
  weights.program_margin_share = fields.real(Weights::program_margin_share, NAN);
  require(is_amount(weights.static_watts) && is_amount_or_unknown(weights.baseline_watts) &&
              is_amount(weights.mean_watts) && is_amount(weights.other_watts) &&
              is_amount_or_unknown(weights.program_margin_share) &&
              std::all_of(weights.path_watts.begin(), weights.path_watts.end(), is_bounded) &&
              std::all_of(weights.task_watts.begin(), weights.task_watts.end(), is_bounded),
          "a weight is no power");
  using attribute::PowerErrors;
  const auto read_draws = [&](Weights field, PowerErrors::Draws PowerErrors::* draws,
                              std::vector<PowerErrors>& errors) {
    constexpr std::size_t count = PowerErrors::draw_count;
    const std::vector<float> all = fields.packed(field, &protozero::pbf_reader::get_packed_float);
    errors.resize(std::max(errors.size(), all.size() / count));
    for (std::size_t index = 0; index < all.size() / count; ++index)
      std::copy_n(&all[index * count], count, (errors[index].*draws).begin());
  };
  read_draws(Weights::path_errors_watts, &PowerErrors::fitted, weights.path_errors_watts);
  read_draws(Weights::path_unfitted_errors_watts, &PowerErrors::unfitted, weights.path_errors_watts);
  read_draws(Weights::task_errors_watts, &PowerErrors::fitted, weights.task_errors_watts);
  read_draws(Weights::task_unfitted_errors_watts, &PowerErrors::unfitted, weights.task_errors_watts);
  return weights;
}

bool read_table_field(protozero::pbf_reader& message, profile::CallTable& calls, TableProgress& progress) {
  const std::uint32_t field = message.tag_and_type();
  if (field == bytes(Chunk::path)) {
    const std::size_t expected = calls.paths().size();
    require(calls.add_path(message.get_string()) == expected, "a path is defined twice");
  } else if (field == bytes(Chunk::function)) {
    const std::size_t expected = calls.functions().size();
    const profile::Function function = read_function(Fields<Function>(message.get_message()), calls);
    if (calls.add_function(function) != expected) {
      require(function.name == text::unknown_name, "a function is defined twice");
      calls.add_placeholder(function);
    }
  } else if (field == bytes(Chunk::stacks)) {
    read_stacks(to_vector(message.get_packed_uint32()), calls, progress.depths);
  } else if (field == bytes(Chunk::sites)) {
    read_sites(to_vector(message.get_packed_uint32()), std::exchange(progress.site_callers, {}), calls);
  } else if (field == bytes(Chunk::call_lines)) {
    read_call_lines(to_vector(message.get_packed_uint32()), calls);
  } else if (field == bytes(Chunk::site_callers)) {
    progress.site_callers = to_vector(message.get_packed_uint32());
  } else {
    return false;
  }
  return true;
}

void read_gpu(protozero::pbf_reader message, LogContents& contents) {
  std::optional<profile::GpuProfile>& gpu = contents.recording.gpu;
  if (!gpu) gpu.emplace();
  while (message.next()) {
    if (!read_table_field(message, gpu->kernels.calls, contents.gpu_table) && !read_gpu_field(message, *gpu))
      message.skip();
  }
  gpu->bound_windows();
}

}  // namespace

bool read_field(LogContents& contents, Message<Chunk>& message) {
  cluster::RankRecording& recording = contents.recording;
  profile::CallTable& calls = recording.profile->calls;
  const std::uint32_t field = message.tag_and_type();
  if (read_table_field(message, calls, contents.table)) return true;
  if (field == bytes(Chunk::gpu)) {
    read_gpu(message.get_message(), contents);
  } else if (field == bytes(Chunk::state)) {
    contents.state = message.get_string();
  } else if (field == bytes(Chunk::weights)) {
    recording.weights = read_weights(message.get_message());
    recording.has_weights = true;
  } else if (field == bytes(Chunk::window)) {
    const Fields<Window> fields(message.get_message());
    recording.end_ns = read_end_ns(fields, recording.end_ns);
    recording.has_pooled_threads |= fields.integer<bool>(Window::is_pooled);
  } else if (field == bytes(Chunk::process)) {
    read_process(Fields<Task>(message.get_message()), recording.tasks);
  } else if (field == bytes(Chunk::thread)) {
    read_thread(Fields<Task>(message.get_message()), recording.tasks);
  } else if (field == bytes(Chunk::late_name)) {
    const Fields<Function> fields(message.get_message());
    const auto number = fields.integer<std::uint32_t>(Function::number);
    require(number < calls.functions().size(), "an unknown function is renamed");
    contents.late_names[number] = read_function(fields, calls);
  } else if (field == protozero::tag_and_type(Chunk::end, protozero::pbf_wire_type::varint)) {
    recording.is_cut_short = message.get_uint32() == 0;
  } else {
    return false;
  }
  return true;
}

attribute::Window read_window(protozero::pbf_reader message, std::size_t domain_count, std::size_t site_count,
                              std::size_t task_count) {
  const Fields<Window> fields(message);
  attribute::Window window{
      .start_ns = fields.integer<std::int64_t>(Window::start_ns),
      .end_ns = fields.integer<std::int64_t>(Window::end_ns),
      .joules = fields.real(Window::joules),
      .running_seconds = fields.real(Window::running_seconds),
      .profiler_cpu_seconds = fields.real(Window::profiler_cpu_seconds),
      .other_cpu_seconds = fields.real(Window::other_cpu_seconds),
      .gpu_joules = fields.real(Window::gpu_joules),
      .domain_joules = fields.packed(Window::domain_joules, &protozero::pbf_reader::get_packed_double)};
  const std::vector<std::uint64_t> pairs =
      fields.packed(Window::activities, &protozero::pbf_reader::get_packed_uint64);
  require(
      0 <= window.start_ns && window.start_ns <= window.end_ns && window.domain_joules.size() == domain_count,
      "a window is malformed");
  require(is_amount(window.joules) && is_bounded(window.gpu_joules) && is_amount(window.running_seconds) &&
              is_amount(window.profiler_cpu_seconds) && is_bounded(window.other_cpu_seconds) &&
              std::all_of(window.domain_joules.begin(), window.domain_joules.end(),
                          [](double joules) { return is_bounded(joules) || std::isnan(joules); }),
          "a window holds an impossible number");
  window.activities.reserve(pairs.size() / 2);
  for (std::size_t at = 0; at + 2 <= pairs.size(); at += 2) {
    require(pairs[at] < site_count, "a window names an unknown site");
    require(pairs[at + 1] <= max_recording_ns, "a window holds an impossible time");
    window.activities.push_back(
        {0, static_cast<double>(pairs[at + 1]) * 1e-9, static_cast<std::uint32_t>(pairs[at])});
  }
  const std::vector<float> noise =
      fields.packed(Window::noise_seconds, &protozero::pbf_reader::get_packed_float);
  for (std::size_t i = 0; i < std::min(noise.size(), window.activities.size()); ++i) {
    require(std::abs(noise[i]) <= os::to_seconds(max_recording_ns), "a window holds an impossible time");
    window.activities[i].noise_seconds = noise[i];
  }
  const std::vector<std::uint32_t> tasks =
      fields.packed(Window::tasks, &protozero::pbf_reader::get_packed_uint32);
  for (std::size_t i = 0; i < std::min(tasks.size(), window.activities.size()); ++i) {
    require(tasks[i] < task_count, "a window names an unknown thread");
    window.activities[i].task = tasks[i];
  }
  return window;
}

void read_state(protozero::pbf_reader message, const std::string& path, profile::Recording& recording) {
  const Fields<State> fields(message);
  profile::Run& run = recording.run = read_run(fields.string(State::run_json), path);
  const int status = run.exit_status.value_or(0);
  run.was_killed = fields.integer(State::was_killed, status > 128 && status <= 128 + 64);
  if (run.baseline) run.baseline->cpu_watts = fields.real(State::baseline_cpu_watts, NAN);
  recording.pid = fields.integer<int>(State::pid);
  recording.start_unix_ns = fields.integer<std::int64_t>(State::start_unix_ns);
  recording.domain_names = fields.strings(State::domain_name);
  profile::Profile& profile = *recording.profile;
  profile.sampling = {fields.string(State::sampler),
                      fields.integer<std::int64_t>(State::period_ns),
                      fields.integer<std::uint64_t>(State::samples),
                      fields.integer<std::uint64_t>(State::lost_samples),
                      fields.integer<std::uint64_t>(State::truncated_samples),
                      fields.integer<std::uint64_t>(State::threads),
                      fields.real(State::thread_edge_seconds),
                      fields.integer<bool>(State::has_noise_draws),
                      fields.integer<std::int64_t>(State::longest_period_ns)};
  if (fields.integer<bool>(State::attribution_is_time)) profile.attribution = profile::Attribution::time;
  profile.filters = fields.strings(State::filter);
  require(is_amount(profile.sampling.thread_edge_seconds), "it holds an impossible time");
  if (recording.gpu) recording.gpu->kernels.filters = profile.filters;
  require(!recording.gpu || !profile.sampling.sampler.empty(), "it has kernels, but is no profile");
  if (profile.sampling.sampler.empty()) recording.profile.reset();
  require(0 <= recording.start_unix_ns && recording.start_unix_ns <= max_unix_ns, "its start is no time");
  require(recording.domain_names.size() <= max_saved_domains, "it has more than the limit of 512 domains");
  require(!run.baseline || is_amount_or_unknown(run.baseline->cpu_watts), "its baseline is no power");
}

}  // namespace joules::store::schema
