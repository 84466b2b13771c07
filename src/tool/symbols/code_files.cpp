#include "symbols/code_files.hpp"

#include <algorithm>

#include "os/system.hpp"
#include "symbols/bytes.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::symbols {
namespace {

constexpr std::uint64_t largest_perf_map_bytes = std::uint64_t{1} << 30U;
// Most of a jitdump is machine code, which is passed over.
constexpr std::uint64_t largest_jitdump_bytes = std::uint64_t{4} << 30U;
constexpr std::size_t piece_bytes = 64 << 10;
constexpr std::size_t tail_bytes = 256;

constexpr std::uint32_t jitdump_magic = 0x4A695444;
constexpr std::size_t jitdump_header_bytes = 40;
constexpr std::size_t record_header_bytes = 16;
constexpr std::uint32_t load_record = 0;
constexpr std::uint32_t move_record = 1;
constexpr std::size_t load_name_offset = 56;
constexpr std::size_t move_record_bytes = 64;

std::string read_piece(const os::File& file, std::uint64_t offset, std::uint64_t most_bytes) {
  std::string piece(std::min<std::uint64_t>(most_bytes, piece_bytes), '\0');
  piece.resize(std::max<std::ptrdiff_t>(0, file.read_at(piece, offset)));
  return piece;
}

std::optional<std::uint64_t> take_hexadecimal(std::string_view& line) {
  std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line = text::trim(line.substr(word.size()));
  if (word.starts_with("0x") || word.starts_with("0X")) word.remove_prefix(2);
  return text::parse_unsigned(word, 16);
}

// START SIZE name
void add_line(std::string_view line, std::int64_t time_ns, CodeMap& map) {
  line = text::trim(line);
  const auto begin = take_hexadecimal(line);
  const auto size = take_hexadecimal(line);
  if (begin && size) map.add(*begin, *size, line, time_ns);
}

void add_record(std::string_view record, std::int64_t time_ns, CodeMap& map) {
  const auto word = [&](std::uint64_t index) { return number_at<std::uint64_t>(record, 8 * index); };
  const auto kind = number_at<std::uint32_t>(record, 0);
  if (kind == load_record)
    map.add(word(4), word(5), string_at(record, load_name_offset, CodeMap::longest_name_bytes), time_ns);
  if (kind == move_record && record.size() >= move_record_bytes) map.move(word(4), word(5), word(6), time_ns);
}

}  // namespace

std::string CodeFileReader::tail_of(const os::File& file) const {
  const std::uint64_t size = std::min<std::uint64_t>(offset_, tail_bytes);
  return read_piece(file, offset_ - size, size);
}

bool CodeFileReader::has_only_grown(const os::File& file, const os::FileStatus& now) const {
  return now.inode == seen_.inode && now.size_bytes > seen_.size_bytes && tail_of(file) == tail_;
}

void CodeFileReader::skip(const os::File& file) {
  seen_ = file.status();
  offset_ = seen_.size_bytes;
  tail_ = tail_of(file);
}

void CodeFileReader::read(const os::File& file, std::int64_t modified_ns) {
  const os::FileStatus now = file.status();
  if (now.inode == seen_.inode && now.size_bytes == seen_.size_bytes &&
      now.modified_unix_ns == seen_.modified_unix_ns)
    return;
  const bool has_grown = has_only_grown(file, now);
  if (!has_grown) *this = CodeFileReader(format_);
  seen_ = now;
  const bool is_map = format_ == Format::perf_map;
  const std::uint64_t largest_bytes = is_map ? largest_perf_map_bytes : largest_jitdump_bytes;
  if (now.size_bytes > largest_bytes) {
    // What is not read may have replaced any of the names.
    map_ = {};
    fault_ = "is larger than " + std::to_string(largest_bytes >> 30U) + " GiB";
  } else if (is_map) {
    read_lines(file, now.size_bytes, has_grown ? modified_ns : 0);
  } else if (fault_.empty()) {
    read_records(file, now.size_bytes, modified_ns);
  }
  if (map_.has_overflowed()) fault_ = "names more code than there is room for";
  tail_ = tail_of(file);
}

// Lines have no times. Only of the last is it known when it was written; the others count from now on.
void CodeFileReader::read_lines(const os::File& file, std::uint64_t size_bytes, std::int64_t modified_ns) {
  for (std::string piece; !(piece = read_piece(file, offset_, size_bytes - offset_)).empty();) {
    std::string_view rest = piece;
    for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;
         rest.remove_prefix(end + 1)) {
      offset_ += end + 1;
      if (!std::exchange(is_in_long_line_, false))
        add_line(rest.substr(0, end), offset_ == size_bytes ? modified_ns : 0, map_);
    }
    if (rest.size() < piece.size()) continue;
    if (piece.size() < piece_bytes) return;
    if (!std::exchange(is_in_long_line_, true)) add_line(piece, 0, map_);
    offset_ += piece.size();
  }
}

bool CodeFileReader::read_header(const os::File& file) {
  const std::string header = read_piece(file, 0, jitdump_header_bytes);
  if (header.size() < jitdump_header_bytes) return false;
  const auto header_bytes = number_at<std::uint32_t>(header, 8);
  if (number_at<std::uint32_t>(header, 0) != jitdump_magic || header_bytes < jitdump_header_bytes) {
    fault_ = "is not a jitdump file";
    return false;
  }
  // With this flag, times are those of the processor's counter.
  has_monotonic_times_ = (number_at<std::uint64_t>(header, 32) & 1U) == 0;
  offset_ = header_bytes;
  return true;
}

void CodeFileReader::read_records(const os::File& file, std::uint64_t size_bytes, std::int64_t modified_ns) {
  if (offset_ == 0 && !read_header(file)) return;
  std::string piece;
  for (std::uint64_t piece_offset = offset_; offset_ + record_header_bytes <= size_bytes;) {
    if (offset_ + load_name_offset + CodeMap::longest_name_bytes > piece_offset + piece.size() &&
        piece_offset + piece.size() < size_bytes)
      piece = read_piece(file, piece_offset = offset_, piece_bytes);
    const std::string_view record = bytes_from(piece, offset_ - piece_offset);
    const auto record_bytes = number_at<std::uint32_t>(record, 4);
    if (record_bytes < record_header_bytes) fault_ = "is damaged at byte " + std::to_string(offset_);
    if (record_bytes < record_header_bytes || offset_ + record_bytes > size_bytes) return;
    // No record is younger than its file, so a later time is from another clock.
    const auto time_ns = number_at<std::int64_t>(record, 8);
    const bool is_timed = has_monotonic_times_ && time_ns <= modified_ns + os::second_ns;
    add_record(record.substr(0, record_bytes), is_timed ? time_ns : 0, map_);
    offset_ += record_bytes;
  }
}

}  // namespace joules::symbols
