#include <cstring>
#include <deque>

#include "domain/measurement.hpp"
#include "store/input_limits.hpp"
#include "store/profile_log.hpp"
#include "store/profile_log_fields.hpp"
#include "store/run_json.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::store {
namespace {

using schema::Chunk;
using schema::Message;

constexpr std::uint32_t max_chunk_bytes = max_saved_bytes;
constexpr std::uint64_t cursor_read_bytes = 16'384;

std::uint64_t read_file_header(const os::File& file, const std::string& path) {
  std::string start(schema::magic.size() + 12, '\0');
  file.read_at(start, 0);
  const std::size_t end = start.find('\n');
  const auto version = start.starts_with(schema::magic) && end != std::string::npos
                           ? text::parse_unsigned(std::string_view(start).substr(schema::magic.size(),
                                                                                 end - schema::magic.size()))
                           : std::nullopt;
  if (!version)
    throw Error(text::quoted(path) + " is not a profile of Joules; name a " + profile_log_name +
                " file, or its folder");
  if (*version > schema::version) {
    throw Error(text::quoted(path) + " has format " + std::to_string(*version) +
                ", from a newer version of Joules; upgrade to open it");
  }
  return end + 1;
}

struct ChunkRange {
  /// The offset of a chunk, or 0 for the first.
  std::uint64_t offset = 0;
  std::uint64_t limit_bytes = UINT64_MAX;
  /// No chunk is begun after so many.
  std::uint64_t enough_bytes = UINT64_MAX;
};

// After a crash, a file may have its new size but zeros in place of its last bytes.
bool is_zero_from(const os::File& file, std::uint64_t offset) {
  std::string piece(1 << 16, '\0');
  for (std::ptrdiff_t count = 0; (count = file.read_at(piece, offset)) > 0; offset += count) {
    if (piece.find_first_not_of('\0') < static_cast<std::size_t>(count)) return false;
  }
  return true;
}

void inflate_if_deflated(std::string_view chunk, std::string& plain) {
  Message<Chunk> message(chunk.data(), chunk.size());
  plain.clear();
  if (!message.next() || message.tag_and_type() != schema::bytes(Chunk::deflated)) return;
  const protozero::data_view field = message.get_view();
  std::uint32_t size = 0;
  if (field.size() > sizeof size) std::memcpy(&size, field.data(), sizeof size);
  schema::require(size > 0 && size <= max_chunk_bytes && size / schema::most_inflation <= field.size(),
                  "a deflated chunk's size is impossible");
  plain.resize(size);
  uLongf plain_bytes = size;
  schema::require(::uncompress(reinterpret_cast<Bytef*>(plain.data()), &plain_bytes,
                               reinterpret_cast<const Bytef*>(field.data() + sizeof size),
                               static_cast<uLong>(field.size() - sizeof size)) == Z_OK &&
                      plain_bytes == size,
                  "a chunk does not inflate");
}

// Returns where the whole chunks end.
template <typename Visit>
std::uint64_t for_each_field(const os::File& file, const std::string& path, const ChunkRange& range,
                             Visit visit) {
  const std::uint64_t first_offset = range.offset != 0 ? range.offset : read_file_header(file, path);
  const std::uint64_t limit_bytes = std::min(range.limit_bytes, file.status().size_bytes);
  std::uint64_t offset = first_offset;
  try {
    schema::ChunkHeader header{};
    std::string inflated;
    for (std::string chunk;
         offset + sizeof header <= limit_bytes && offset - first_offset < range.enough_bytes;
         offset += sizeof header + chunk.size()) {
      file.read_at({reinterpret_cast<char*>(&header), sizeof header}, offset);
      const bool has_size = header.size_check == ~header.size_bytes && header.size_bytes <= max_chunk_bytes;
      if (!has_size && is_zero_from(file, offset + offsetof(schema::ChunkHeader, checksum) - 1)) break;
      schema::require(has_size, "a chunk's size is damaged");
      const std::uint64_t end = offset + sizeof header + header.size_bytes;
      if (end > limit_bytes) break;
      chunk.resize(header.size_bytes);
      file.read_at(chunk, offset + sizeof header);
      const bool is_intact = schema::header_of(chunk).checksum == header.checksum;
      if (!is_intact && is_zero_from(file, end - 1)) break;
      schema::require(is_intact, "a checksum fails");
      inflate_if_deflated(chunk, inflated);
      for (Message<Chunk> message(inflated.empty() ? chunk : inflated); message.next();) {
        if (!visit(message)) message.skip();
      }
    }
    return offset;
  } catch (const Error&) {
    throw;
  } catch (const std::exception& damage) {
    throw Error(text::quoted(path) + " is corrupt after byte " + std::to_string(offset) + ": " +
                damage.what() + "; copy it again as a binary file, or record it anew");
  }
}

// It holds no file open between reads, since a node may have more ranks than a process has descriptors.
struct LoggedWindows {
  std::string path;
  ChunkRange rest;
  std::size_t domain_count = 0;
  std::size_t site_count = 0;
  std::size_t task_count = 0;
  std::deque<attribute::Window> ready;

  std::optional<attribute::Window> operator()() {
    while (ready.empty() && rest.offset < rest.limit_bytes) {
      const std::uint64_t offset =
          for_each_field(os::File::open(path), path, rest, [&](Message<Chunk>& message) {
            if (message.tag_and_type() != schema::bytes(Chunk::window)) return false;
            ready.push_back(schema::read_window(message.get_message(), domain_count, site_count, task_count));
            return true;
          });
      if (std::exchange(rest.offset, offset) == offset)
        throw Error(text::quoted(path) + " was removed or cut while it was read; try again");
    }
    if (ready.empty()) return std::nullopt;
    attribute::Window window = std::move(ready.front());
    ready.pop_front();
    return window;
  }
};

Error cut_short_at_once(const std::string& path) {
  return Error(text::quoted(path) +
               " was cut short within its first second, and holds no result; record it anew");
}

void mark_cut_short(profile::Run& run) {
  const std::string reason = "the recording was cut short, or is still going on";
  run.measurement = domain::as_lower_bound(run.measurement, reason);
  run.warnings.push_back(
      {domain::cut_short_code, reason + ": this is its first " + text::seconds(run.measurement.seconds())});
}

std::string log_path(const std::string& path) {
  return os::is_directory(path) ? path + "/" + profile_log_name : path;
}

os::File open_log(const std::string& path) {
  os::File file = os::File::open(path);
  if (file) return file;
  throw Error("cannot read " + text::quoted(path) + ": " + os::describe_error(file.open_error()) +
              "; name a folder that `joules profile` or `joules run -o` wrote");
}

// A run of version 0.1.0 has no weights, and today's fit may differ from the one whose share it printed. That
// share is in the summary beside the file, and in the file's last state.
void restore_share(profile::Run& run, const profile::Run& last_state, const std::string& path) {
  const auto restore_from = [&](const profile::Run& stored) {
    const bool is_this_run = stored.measurement.seconds() == run.measurement.seconds() &&
                             stored.measurement.joules() == run.measurement.joules();
    if (!is_this_run || !(stored.ledger.cpu_joules() > 0)) return;
    run.set_ledger(stored.ledger);
    run.program_margin_joules = stored.program_margin_joules;
  };
  restore_from(last_state);
  const std::string summary = path.substr(0, path.size() - text::base_name(path).size()) + summary_name;
  try {
    if (os::status(summary)) restore_from(read_run(os::read_text(summary), summary));
  } catch (const Error& error) {
    run.warnings.push_back({"unreadable_summary", error.what()});
  }
}

}  // namespace

std::optional<domain::Rank> peek_rank(const std::string& file_or_folder) {
  const std::string path = log_path(file_or_folder);
  const os::File file = open_log(path);
  std::optional<domain::Rank> rank;
  const std::uint64_t end = for_each_field(file, path, {.enough_bytes = 1}, [&](Message<Chunk>& message) {
    if (message.tag_and_type() != schema::bytes(Chunk::rank_json)) return false;
    rank = read_rank(message.get_string(), path);
    return true;
  });
  if (end == read_file_header(file, path)) throw cut_short_at_once(path);
  return rank;
}

cluster::RankRecording read_log(const std::string& file_or_folder) {
  const std::string path = log_path(file_or_folder);
  schema::LogContents contents;
  cluster::RankRecording& recording = contents.recording;
  recording.profile.emplace();
  recording.is_cut_short = true;

  // The file may still be growing.
  const std::uint64_t usable_bytes =
      for_each_field(open_log(path), path, {}, std::bind_front(schema::read_field, std::ref(contents)));
  if (contents.state.empty()) throw cut_short_at_once(path);
  recording.profile->calls.rename(contents.late_names);
  try {
    schema::read_state(protozero::pbf_reader(contents.state), path, recording);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& damage) {
    throw Error(text::quoted(path) + " is corrupt: " + damage.what() + "; record it anew");
  }
  if (recording.is_cut_short) mark_cut_short(recording.run);
  recording.read_windows = logged_windows(recording, path, usable_bytes);
  return std::move(recording);
}

cluster::RankRecording load_log(const std::string& path) {
  cluster::RankRecording recording = read_log(path);
  recording.run.rank = peek_rank(path);
  const profile::Run last_state = recording.run;
  const profile::WindowFeed feed = feed_of(recording, recording.read_windows);
  if (!recording.has_weights) profile::fit(recording, feed, recording.leaf_of_path(), true);
  recording.set_ledger(profile::replay(recording, feed));
  if (recording.gpu) recording.gpu->set_costs(recording.run);
  if (!recording.has_weights && !recording.profile && !recording.is_cut_short)
    restore_share(recording.run, last_state, log_path(path));
  return recording;
}

profile::WindowFeed feed_of(const profile::Recording& recording,
                            std::function<cluster::WindowCursor()> read_windows) {
  return [&recording, read_windows = std::move(read_windows)](attribute::Attributor& attributor) {
    for (const cluster::WindowCursor next = read_windows(); auto window = next();) {
      for (attribute::Activity& activity : window->activities)
        activity.path = recording.profile ? recording.profile->calls.fit_path_of(activity.site) : 0;
      attributor.add(std::move(*window));
    }
  };
}

std::function<cluster::WindowCursor()> logged_windows(const profile::Recording& recording,
                                                      const std::string& path, std::uint64_t limit_bytes) {
  const std::string file = log_path(path);
  return [first =
              LoggedWindows{file,
                            {0, std::min(limit_bytes, open_log(file).status().size_bytes), cursor_read_bytes},
                            recording.domain_names.size(),
                            recording.site_count(),
                            recording.task_count()}] { return first; };
}

}  // namespace joules::store
