#include <deque>

#include "domain/measurement.hpp"
#include "os/system.hpp"
#include "store/comparison_json.hpp"
#include "store/input_limits.hpp"
#include "store/profile_log.hpp"
#include "store/profile_log_fields.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::store {
namespace {

using schema::Chunk;
using schema::Message;

constexpr std::uint32_t max_chunk_bytes = max_saved_bytes;
constexpr std::uint64_t rank_read_bytes = 16'384;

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
  /// That of a chunk, or 0 for the first.
  std::uint64_t offset = 0;
  std::uint64_t limit_bytes = UINT64_MAX;
  /// No chunk is begun after so many.
  std::uint64_t enough_bytes = UINT64_MAX;
};

// Returns where the whole chunks end.
template <typename Visit>
std::uint64_t for_each_field(const os::File& file, const std::string& path, const ChunkRange& range,
                             Visit visit) {
  const std::uint64_t first_offset = range.offset != 0 ? range.offset : read_file_header(file, path);
  const std::uint64_t limit_bytes = std::min(range.limit_bytes, file.status().size_bytes);
  std::uint64_t offset = first_offset;
  try {
    schema::ChunkHeader header{};
    for (std::string chunk;
         offset + sizeof header <= limit_bytes && offset - first_offset < range.enough_bytes;
         offset += sizeof header + chunk.size()) {
      file.read_at({reinterpret_cast<char*>(&header), sizeof header}, offset);
      schema::require(header.size_check == ~header.size_bytes && header.size_bytes <= max_chunk_bytes,
                      "a chunk's size is damaged");
      if (offset + sizeof header + header.size_bytes > limit_bytes) break;
      chunk.resize(header.size_bytes);
      file.read_at(chunk, offset + sizeof header);
      schema::require(schema::header_of(chunk).checksum == header.checksum, "a checksum fails");
      for (Message<Chunk> message(chunk); message.next();) {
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
struct LoggedSlices {
  std::string path;
  ChunkRange rest;
  std::size_t domain_count = 0;
  std::size_t site_count = 0;
  std::deque<profile::Slice> ready;

  std::optional<profile::Slice> operator()() {
    while (ready.empty() && rest.offset < rest.limit_bytes) {
      const std::uint64_t offset =
          for_each_field(os::File::open(path), path, rest, [&](Message<Chunk>& message) {
            if (message.tag_and_type() != schema::bytes(Chunk::slice)) return false;
            ready.push_back(schema::read_slice(message.get_message(), domain_count, site_count));
            return true;
          });
      if (std::exchange(rest.offset, offset) == offset)
        throw Error(text::quoted(path) + " was removed or cut while it was read; try again");
    }
    if (ready.empty()) return std::nullopt;
    profile::Slice slice = std::move(ready.front());
    ready.pop_front();
    return slice;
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
      {"cut_short", reason + ": this is its first " + text::seconds(run.measurement.seconds())});
}

}  // namespace

ProfileLog::ProfileLog(const std::string& path)
    : path_(os::status(path).value_or(os::FileStatus{}).is_directory ? path + "/" + profile_log_name : path),
      file_(os::File::open(path_)) {
  if (!file_)
    throw Error("cannot read " + text::quoted(path_) + ": " + os::describe_error(file_.open_error()) +
                "; name a folder that `joules profile` or `joules run -o` wrote");
}

std::optional<domain::Rank> ProfileLog::peek_rank() const {
  std::optional<domain::Rank> rank;
  const std::uint64_t end = for_each_field(file_, path_, {.enough_bytes = 1}, [&](Message<Chunk>& message) {
    if (message.tag_and_type() != schema::bytes(Chunk::rank_json)) return false;
    rank = read_rank(message.get_string(), path_);
    return true;
  });
  if (end == read_file_header(file_, path_)) throw cut_short_at_once(path_);
  return rank;
}

cluster::RankRecording ProfileLog::load_recording() {
  cluster::RankRecording recording{.is_cut_short = true};
  profile::Profile& profile = recording.profile;
  profile::CallTable& calls = profile.calls;
  std::string state;
  std::vector<std::uint16_t> depths = {0};
  const auto read_field = [&](Message<Chunk>& message) {
    switch (message.tag_and_type()) {
      case schema::bytes(Chunk::path):
        schema::read_path(message.get_string(), calls);
        break;
      case schema::bytes(Chunk::function):
        schema::read_function(message.get_message(), calls);
        break;
      case schema::bytes(Chunk::stacks):
        schema::read_stacks(schema::to_vector(message.get_packed_uint32()), calls, depths);
        break;
      case schema::bytes(Chunk::sites):
        schema::read_sites(schema::to_vector(message.get_packed_uint32()), calls);
        break;
      case schema::bytes(Chunk::state):
        state = message.get_string();
        break;
      case schema::bytes(Chunk::weights):
        profile.weights = schema::read_weights(message.get_message());
        recording.has_weights = true;
        break;
      case schema::bytes(Chunk::slice):
        recording.end_ns = schema::read_end_ns(message.get_message(), recording.end_ns);
        break;
      case schema::number(Chunk::end):
        recording.is_cut_short = message.get_uint32() == 0;
        break;
      default:
        return false;
    }
    return true;
  };
  usable_bytes_ = for_each_field(file_, path_, {}, read_field);
  if (state.empty()) throw cut_short_at_once(path_);
  try {
    schema::read_state(Message<schema::State>(state), path_, profile);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& damage) {
    throw Error(text::quoted(path_) + " is corrupt: " + damage.what() + "; record it anew");
  }
  if (recording.is_cut_short) mark_cut_short(profile.run);
  recording.read_slices = [path = path_, limit_bytes = usable_bytes_,
                           domain_count = profile.domain_names.size(), site_count = calls.sites().size()] {
    return LoggedSlices{path, {0, limit_bytes, rank_read_bytes}, domain_count, site_count};
  };
  return recording;
}

profile::Profile ProfileLog::load() {
  cluster::RankRecording recording = load_recording();
  profile::Profile profile = std::move(recording.profile);
  profile.run.rank = peek_rank();
  if (!recording.has_weights) {
    attribute::PowerFit fit;
    for_each_block(profile, [&](const profile::SliceBlock& slices) { fit.add(slices.block); });
    profile.weights = profile::find_weights(profile, fit, true);
  }
  replay(profile);
  return profile;
}

void ProfileLog::for_each_block(const profile::Profile& profile,
                                const std::function<void(const profile::SliceBlock&)>& visit) const {
  profile::SliceGrouper grouper;
  for_each_field(file_, path_, {.limit_bytes = usable_bytes_}, [&](Message<Chunk>& message) {
    if (message.tag_and_type() != schema::bytes(Chunk::slice)) return false;
    profile::Slice slice =
        schema::read_slice(message.get_message(), profile.domain_names.size(), profile.calls.sites().size());
    for (attribute::Activity& activity : slice.window.activities)
      activity.path = profile.calls.fit_path_of(activity.tag);
    if (grouper.add(std::move(slice))) visit(grouper.take());
    return true;
  });
  visit(grouper.take());
}

void ProfileLog::replay(profile::Profile& profile, const profile::SliceVisitor& visit) const {
  profile::Books books;
  for_each_block(profile, [&](const profile::SliceBlock& slices) {
    slices.split(profile.weights, [&](const profile::Slice& slice, const attribute::WindowShares& shares) {
      books.add(slice.window, slice.gpu_joules, shares);
      if (visit) visit(slice, shares);
    });
  });
  books.close_into(profile);
}

}  // namespace joules::store
