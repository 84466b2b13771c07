#include <algorithm>
#include <bit>
#include <cstring>
#include <protozero/pbf_builder.hpp>
#include <utility>

#include "store/profile_log.hpp"
#include "store/profile_log_schema.hpp"
#include "store/run_json.hpp"
#include "text/strings.hpp"

namespace joules::store {
namespace {

using schema::Chunk;
template <typename Field>
using Builder = protozero::pbf_builder<Field>;

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t most_plain_bytes = 8'000'000;
constexpr int deflate_level = 3;

void add_weights(Builder<Chunk>& chunk, const attribute::PowerWeights& weights) {
  using Field = schema::Weights;
  Builder<Field> message(chunk, Chunk::weights);
  message.add_double(Field::static_watts, weights.static_watts);
  message.add_double(Field::baseline_watts, weights.baseline_watts);
  message.add_double(Field::mean_watts, weights.mean_watts);
  message.add_double(Field::other_watts, weights.other_watts);
  message.add_packed_double(Field::path_watts, weights.path_watts.begin(), weights.path_watts.end());
  message.add_packed_double(Field::task_watts, weights.task_watts.begin(), weights.task_watts.end());
  const auto add_draws = [&](Field of_fitted, Field of_unfitted,
                             const std::vector<attribute::PowerErrors>& errors_watts) {
    std::vector<float> fitted;
    std::vector<float> unfitted;
    for (const attribute::PowerErrors& errors : errors_watts) {
      fitted.insert(fitted.end(), errors.fitted.begin(), errors.fitted.end());
      unfitted.insert(unfitted.end(), errors.unfitted.begin(), errors.unfitted.end());
    }
    message.add_packed_float(of_fitted, fitted.begin(), fitted.end());
    message.add_packed_float(of_unfitted, unfitted.begin(), unfitted.end());
  };
  add_draws(Field::path_errors_watts, Field::path_unfitted_errors_watts, weights.path_errors_watts);
  add_draws(Field::task_errors_watts, Field::task_unfitted_errors_watts, weights.task_errors_watts);
  message.add_double(Field::program_margin_share, weights.program_margin_share);
}

void add_window(std::string& bytes, const attribute::Window& window, bool is_pooled = false) {
  using Field = schema::Window;
  Builder<Chunk> chunk(bytes);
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
  std::vector<std::uint32_t> tasks;
  for (const attribute::Activity& activity : window.activities) {
    pairs.insert(pairs.end(),
                 {activity.site, static_cast<std::uint64_t>(std::llround(activity.cpu_seconds * 1e9))});
    noise.push_back(activity.noise_seconds);
    tasks.push_back(activity.task);
  }
  message.add_packed_uint64(Field::activities, pairs.begin(), pairs.end());
  if (std::any_of(noise.begin(), noise.end(), [](float seconds) { return seconds != 0; }))
    message.add_packed_float(Field::noise_seconds, noise.begin(), noise.end());
  if (std::any_of(tasks.begin(), tasks.end(), [](std::uint32_t task) { return task != 0; }))
    message.add_packed_uint32(Field::tasks, tasks.begin(), tasks.end());
  if (is_pooled) message.add_bool(Field::is_pooled, true);
}

void add_function(Builder<schema::Function>& message, const profile::Function& function) {
  using Field = schema::Function;
  message.add_string(Field::name, function.name);
  message.add_uint32(Field::module, function.module);
  message.add_uint32(Field::file, function.definition.file);
  message.add_uint32(Field::line, function.definition.line);
  message.add_bool(Field::is_application, function.is_application);
  if (function.is_local) message.add_bool(Field::is_local, true);
  if (function.is_implicit) message.add_bool(Field::is_implicit, true);
}

void add_task(Builder<schema::Task>& message, std::uint32_t number, int id, std::uint32_t owner,
              const std::string& name, std::uint64_t count) {
  using Field = schema::Task;
  message.add_uint32(Field::number, number);
  message.add_int32(Field::id, id);
  message.add_uint32(Field::owner, owner);
  message.add_string(Field::name, name);
  if (count != 1) message.add_uint64(Field::count, count);
}

std::string deflate_chunk(const std::string& chunk) {
  const auto size = static_cast<std::uint32_t>(chunk.size());
  uLongf stream_bytes = ::compressBound(size);
  std::string field(sizeof size + stream_bytes, '\0');
  std::memcpy(field.data(), &size, sizeof size);
  if (::compress2(reinterpret_cast<Bytef*>(field.data() + sizeof size), &stream_bytes,
                  reinterpret_cast<const Bytef*>(chunk.data()), size, deflate_level) != Z_OK)
    return chunk;
  field.resize(sizeof size + stream_bytes);
  // The padding is not zeros, which at the end of a file tell of a crash.
  field.resize(std::max<std::size_t>(field.size(), size / schema::most_inflation) + 1, ' ');
  std::string deflated;
  Builder<Chunk>(deflated).add_bytes(Chunk::deflated, field);
  return deflated;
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
  message.add_int64(Field::longest_period_ns, sampling.longest_period_ns);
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
    : path_(path), file_(path) {
  write(std::string(schema::magic) + std::to_string(schema::version) + "\n");
  if (!rank) return;
  text::JsonWriter json;
  domain::write_rank(json, *rank);
  Builder<Chunk>(chunk_).add_string(Chunk::rank_json, json.take());
  flush();
}

void ProfileLogWriter::add_definitions(const profile::Recording& recording) {
  if (recording.profile) return table_.add_the_rest(recording.profile->calls, chunk_);
  if (table_.sites == 0) table_.add_the_rest(profile::whole_program(recording.run).calls, chunk_);
}

void ProfileLogWriter::add_gpu(const profile::GpuProfile& gpu) {
  std::string message;
  gpu_table_.add_the_rest(gpu.kernels.calls, message);
  gpu_.add_news(gpu, message);
  if (gpu.shares) GpuLogWriter::add_shares(*gpu.shares, message);
  Builder<Chunk>(chunk_).add_message(Chunk::gpu, message);
}

void ProfileLogWriter::WrittenTable::add_the_rest(const profile::CallTable& calls, std::string& message) {
  Builder<Chunk> chunk(message);
  for (; paths < calls.paths().size(); ++paths) chunk.add_string(Chunk::path, calls.paths()[paths]);
  for (; functions < calls.functions().size(); ++functions) {
    Builder<schema::Function> function(chunk, Chunk::function);
    add_function(function, calls.functions()[functions]);
  }
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t& stack = stacks; stack < calls.stacks().size(); ++stack) {
    numbers.insert(numbers.end(), {calls.stacks().parent(stack), calls.function_of(stack),
                                   calls.is_inlined(stack) ? 1U : 0U});
  }
  chunk.add_packed_uint32(Chunk::stacks, numbers.begin(), numbers.end());
  numbers.clear();
  for (std::uint32_t& node = call_lines; node < calls.call_lines().size(); ++node) {
    const profile::SourceLine line = calls.call_line_of(node);
    numbers.insert(numbers.end(), {calls.call_lines().parent(node), line.file, line.line});
  }
  chunk.add_packed_uint32(Chunk::call_lines, numbers.begin(), numbers.end());
  numbers.clear();
  std::vector<std::uint32_t> callers;
  for (; sites < calls.sites().size(); ++sites) {
    const profile::Site& site = calls.sites()[sites];
    numbers.insert(numbers.end(), {site.stack, site.line.file, site.line.line, site.application_line.file,
                                   site.application_line.line});
    callers.push_back(site.callers);
  }
  chunk.add_packed_uint32(Chunk::site_callers, callers.begin(), callers.end());
  chunk.add_packed_uint32(Chunk::sites, numbers.begin(), numbers.end());
}

void ProfileLogWriter::add_tasks(const profile::TaskTable& tasks) {
  const std::uint64_t first_new = std::exchange(unwritten_task_revision_, tasks.revision + 1);
  Builder<Chunk> chunk(chunk_);
  for (std::uint32_t number = 0; number < tasks.processes.size(); ++number) {
    const profile::Process& process = tasks.processes[number];
    if (process.revision < first_new) continue;
    Builder<schema::Task> message(chunk, Chunk::process);
    add_task(message, number, process.pid, process.parent, process.name, process.count);
    for (const std::string& argument : process.arguments)
      message.add_string(schema::Task::argument, argument);
  }
  for (std::uint32_t number = 0; number < tasks.threads.size(); ++number) {
    const profile::Thread& thread = tasks.threads[number];
    if (thread.revision < first_new) continue;
    Builder<schema::Task> message(chunk, Chunk::thread);
    add_task(message, number, thread.tid, thread.process, thread.name, thread.count);
  }
}

void ProfileLogWriter::add_late_names(const profile::Recording& recording,
                                      const std::map<std::uint32_t, profile::Function>& functions) {
  add_definitions(recording);
  Builder<Chunk> chunk(chunk_);
  for (const auto& [number, function] : functions) {
    Builder<schema::Function> message(chunk, Chunk::late_name);
    add_function(message, function);
    message.add_uint32(schema::Function::number, number);
  }
}

void ProfileLogWriter::add(const profile::Recording& recording, const attribute::Window& window) {
  add_definitions(recording);
  chunk_seconds_ += window.seconds();
  if (!joiner_.is_joining()) return add_window(chunk_, window);
  if (joiner_.add(window)) add_joined_window(recording.tasks);
}

void ProfileLogWriter::add_joined_window(const profile::TaskTable& tasks) {
  if (const auto window = joiner_.take(tasks)) add_window(chunk_, *window, joiner_.is_pooling());
}

void ProfileLogWriter::add_checkpoint(const profile::Recording& recording) {
  add_definitions(recording);
  add_joined_window(recording.tasks);
  add_tasks(recording.tasks);
  if (recording.gpu) add_gpu(*recording.gpu);
  Builder<Chunk> chunk(chunk_);
  add_state(chunk, recording);
}

void ProfileLogWriter::checkpoint(const profile::Recording& recording) {
  add_checkpoint(recording);
  flush();
}

void ProfileLogWriter::finish(const profile::Recording& recording, bool with_weights) {
  add_checkpoint(recording);
  Builder<Chunk> chunk(chunk_);
  if (with_weights) add_weights(chunk, recording.weights);
  chunk.add_bool(Chunk::end, true);
  flush();
}

void ProfileLogWriter::flush() {
  const double seconds = std::exchange(chunk_seconds_, 0);
  std::string chunk = std::exchange(chunk_, {});
  if (written_bytes_ + unwritten_.size() + chunk.size() > most_plain_bytes) {
    chunk = deflate_chunk(chunk);
    if (seconds > 0) joiner_.adapt(static_cast<double>(chunk.size()) / seconds);
  }
  const schema::ChunkHeader header = schema::header_of(chunk);
  write(chunk.insert(0, reinterpret_cast<const char*>(&header), sizeof header));
}

void ProfileLogWriter::write(std::string_view bytes) {
  unwritten_ += bytes;
  try {
    file_.write(unwritten_);
  } catch (const Error&) {
    const std::uint64_t part_bytes = std::max(file_.size_bytes(), written_bytes_) - written_bytes_;
    unwritten_.erase(0, part_bytes);
    written_bytes_ += part_bytes;
    throw;
  }
  written_bytes_ += std::exchange(unwritten_, {}).size();
}

void ProfileLogWriter::save_copy(const std::string& path) const {
  const os::File written = os::File::open(path_);
  os::replace_file(path, [&](const os::WritePiece& write_piece) {
    std::string piece;
    for (std::uint64_t offset = 0; offset < written_bytes_; offset += piece.size()) {
      piece.resize(std::min<std::uint64_t>(written_bytes_ - offset, 1 << 20));
      if (written.read_at(piece, offset) != std::ssize(piece))
        throw Error("cannot read " + text::quoted(path_));
      write_piece(piece);
    }
    write_piece(unwritten_);
  });
}

}  // namespace joules::store
