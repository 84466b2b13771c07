#include <algorithm>
#include <bit>
#include <protozero/pbf_builder.hpp>

#include "store/profile_log.hpp"
#include "store/profile_log_schema.hpp"
#include "store/run_json.hpp"

namespace joules::store {
namespace {

using schema::Chunk;
template <typename Field>
using Builder = protozero::pbf_builder<Field>;

static_assert(std::endian::native == std::endian::little);

void add_weights(Builder<Chunk>& chunk, const attribute::PowerWeights& weights) {
  using Field = schema::Weights;
  Builder<Field> message(chunk, Chunk::weights);
  message.add_double(Field::static_watts, weights.static_watts);
  message.add_double(Field::baseline_watts, weights.baseline_watts);
  message.add_double(Field::mean_watts, weights.mean_watts);
  message.add_double(Field::other_watts, weights.other_watts);
  message.add_packed_double(Field::path_watts, weights.path_watts.begin(), weights.path_watts.end());
  const auto add_draws = [&](Field field, attribute::PowerErrors::Draws attribute::PowerErrors::* draws) {
    std::vector<float> all;
    for (const attribute::PowerErrors& errors : weights.path_errors_watts)
      all.insert(all.end(), (errors.*draws).begin(), (errors.*draws).end());
    message.add_packed_float(field, all.begin(), all.end());
  };
  add_draws(Field::path_errors_watts, &attribute::PowerErrors::fitted);
  add_draws(Field::path_unfitted_errors_watts, &attribute::PowerErrors::unfitted);
  message.add_double(Field::program_margin_share, weights.program_margin_share);
}

void add_state(Builder<Chunk>& chunk, const profile::Recording& recording) {
  using Field = schema::State;
  Builder<Field> message(chunk, Chunk::state);
  message.add_string(Field::run_json, run_json(recording.run));
  message.add_int64(Field::pid, recording.pid);
  message.add_int64(Field::start_unix_ns, recording.start_unix_ns);
  for (const std::string& name : recording.domain_names) message.add_string(Field::domain_name, name);
  if (recording.run.baseline)
    message.add_double(Field::baseline_cpu_watts, recording.run.baseline->cpu_watts);
  message.add_bool(Field::was_killed, recording.run.was_killed);
  if (!recording.profile) return;
  const profile::Sampling& sampling = recording.profile->sampling;
  message.add_string(Field::sampler, sampling.sampler);
  message.add_int64(Field::period_ns, sampling.period_ns);
  message.add_uint64(Field::samples, sampling.total);
  message.add_uint64(Field::lost_samples, sampling.lost);
  message.add_uint64(Field::truncated_samples, sampling.truncated);
  message.add_uint64(Field::threads, sampling.threads);
  message.add_double(Field::thread_edge_seconds, sampling.thread_edge_seconds);
  message.add_bool(Field::has_noise_draws, sampling.has_noise_draws);
  message.add_bool(Field::attribution_is_time, recording.profile->attribution == profile::Attribution::time);
  for (const std::string& filter : recording.profile->filters) message.add_string(Field::filter, filter);
}

}  // namespace

ProfileLogWriter::ProfileLogWriter(const std::string& path, const std::optional<domain::Rank>& rank)
    : file_(path) {
  file_.write(std::string(schema::magic) + std::to_string(schema::version) + "\n");
  if (!rank) return;
  text::JsonWriter json;
  domain::write_rank(json, *rank);
  Builder<Chunk>(chunk_).add_string(Chunk::rank_json, json.take());
  flush();
}

void ProfileLogWriter::add_definitions(const profile::Recording& recording) {
  if (recording.profile) return add_definitions(recording.profile->calls);
  if (written_sites_ == 0) add_definitions(profile::whole_program(recording.run).calls);
}

void ProfileLogWriter::add_definitions(const profile::CallTable& calls) {
  Builder<Chunk> chunk(chunk_);
  for (; written_paths_ < calls.paths().size(); ++written_paths_)
    chunk.add_string(Chunk::path, calls.paths()[written_paths_]);
  for (; written_functions_ < calls.functions().size(); ++written_functions_) {
    using Field = schema::Function;
    const profile::Function& function = calls.functions()[written_functions_];
    Builder<Field> message(chunk, Chunk::function);
    message.add_string(Field::name, function.name);
    message.add_uint32(Field::module, function.module);
    message.add_uint32(Field::file, function.definition.file);
    message.add_uint32(Field::line, function.definition.line);
    message.add_bool(Field::is_application, function.is_application);
    if (function.is_local) message.add_bool(Field::is_local, true);
  }
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t& stack = written_stacks_; stack < calls.stacks().size(); ++stack) {
    numbers.insert(numbers.end(), {calls.stacks().parent(stack), calls.function_of(stack),
                                   calls.is_inlined(stack) ? 1U : 0U});
  }
  chunk.add_packed_uint32(Chunk::stacks, numbers.begin(), numbers.end());
  numbers.clear();
  for (; written_sites_ < calls.sites().size(); ++written_sites_) {
    const profile::Site& site = calls.sites()[written_sites_];
    numbers.insert(numbers.end(), {site.stack, site.line.file, site.line.line, site.application_line.file,
                                   site.application_line.line});
  }
  chunk.add_packed_uint32(Chunk::sites, numbers.begin(), numbers.end());
}

void ProfileLogWriter::add(const profile::Recording& recording, const attribute::Window& window) {
  add_definitions(recording);
  using Field = schema::Window;
  Builder<Chunk> chunk(chunk_);
  Builder<Field> message(chunk, Chunk::window);
  message.add_int64(Field::start_ns, window.start_ns);
  message.add_int64(Field::end_ns, window.end_ns);
  message.add_packed_double(Field::domain_joules, window.domain_joules.begin(), window.domain_joules.end());
  if (window.gpu_joules != 0) message.add_double(Field::gpu_joules, window.gpu_joules);
  message.add_double(Field::joules, window.joules);
  message.add_double(Field::running_seconds, window.running_seconds);
  message.add_double(Field::profiler_cpu_seconds, window.profiler_cpu_seconds);
  message.add_double(Field::other_cpu_seconds, window.other_cpu_seconds);
  std::vector<std::uint64_t> pairs;
  std::vector<float> noise;
  for (const attribute::Activity& activity : window.activities) {
    pairs.insert(pairs.end(),
                 {activity.site, static_cast<std::uint64_t>(std::llround(activity.cpu_seconds * 1e9))});
    noise.push_back(activity.noise_seconds);
  }
  message.add_packed_uint64(Field::activities, pairs.begin(), pairs.end());
  if (std::any_of(noise.begin(), noise.end(), [](float seconds) { return seconds != 0; }))
    message.add_packed_float(Field::noise_seconds, noise.begin(), noise.end());
}

void ProfileLogWriter::checkpoint(const profile::Recording& recording) {
  add_definitions(recording);
  Builder<Chunk> chunk(chunk_);
  add_state(chunk, recording);
  flush();
}

void ProfileLogWriter::finish(const profile::Recording& recording, bool with_weights) {
  add_definitions(recording);
  Builder<Chunk> chunk(chunk_);
  add_state(chunk, recording);
  if (with_weights) add_weights(chunk, recording.weights);
  chunk.add_bool(Chunk::end, true);
  flush();
}

void ProfileLogWriter::flush() {
  const schema::ChunkHeader header = schema::header_of(chunk_);
  chunk_.insert(0, reinterpret_cast<const char*>(&header), sizeof header);
  file_.write(chunk_);
  chunk_.clear();
}

}  // namespace joules::store
