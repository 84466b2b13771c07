// profile.joules, with checksums that are always right, alone or as the ranks of a job.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <protozero/pbf_writer.hpp>

#include "store/profile_log_schema.hpp"
#include "targets.hpp"

namespace fuzz {
namespace {

using namespace joules;

std::string framed(std::string_view chunk) {
  const store::schema::ChunkHeader header = store::schema::header_of(chunk);
  return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(chunk);
}

std::string with_checksums_mended(std::string_view file) {
  std::string mended(file.substr(0, file.find('\n') + 1));
  file.remove_prefix(mended.size());
  for (store::schema::ChunkHeader header{}; file.size() >= sizeof header;) {
    std::memcpy(&header, file.data(), sizeof header);
    const std::string_view chunk = file.substr(sizeof header, header.size_bytes);
    mended += framed(chunk);
    file.remove_prefix(sizeof header + chunk.size());
  }
  return mended;
}

// Protocol Buffers as text, in which a change leaves the lengths right. After a field's number comes one of
//   :VARINT   =DOUBLE   [VARINT...]   (DOUBLE...)   `TEXT`   {MESSAGE}
// and | ends a chunk.
class FieldText {
 public:
  explicit FieldText(std::string_view text) : text_(text), at_(text_.data()) {}

  bool has_ended() const { return *at_ == '\0'; }

  std::string take_message(int depth = 0) {
    std::string bytes;
    protozero::pbf_writer message(bytes);
    while (!has_ended()) {
      const auto tag = static_cast<protozero::pbf_tag_type>(std::clamp<std::uint64_t>(take_integer(), 1, 99));
      const char mark = has_ended() ? '}' : *at_++;
      if (mark == '}' || mark == '|') break;
      if (mark == ':') message.add_uint64(tag, take_integer());
      if (mark == '=') message.add_double(tag, std::strtod(at_, &at_));
      if (mark == '{' && depth < 3) message.add_message(tag, take_message(depth + 1));
      if (mark == '[' || mark == '(') message.add_bytes(tag, take_packed(mark));
      if (mark == '`') message.add_string(tag, take_text());
    }
    return bytes;
  }

 private:
  std::uint64_t take_integer() { return std::strtoull(at_, &at_, 10); }

  std::string take_packed(char mark) {
    std::string bytes;
    for (const char* before = at_;; before = at_) {
      const std::uint64_t value =
          mark == '[' ? take_integer() : std::bit_cast<std::uint64_t>(std::strtod(at_, &at_));
      if (at_ == before) return bytes;
      if (mark == '[') protozero::add_varint_to_buffer(&bytes, value);
      if (mark == '(') bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  }

  std::string take_text() {
    std::string text(at_, std::strcspn(at_, "`"));
    at_ += text.size();
    if (!has_ended()) ++at_;
    return text;
  }

  std::string text_;
  char* at_;
};

void report_files(std::string_view input, std::string (*to_file)(std::string_view)) {
  int number = 0;
  for (const std::string_view part : parts_of(input, 3)) {
    if (!part.empty()) write_scratch(std::to_string(number++) + "/" + store::profile_log_name, to_file(part));
  }
  workflow::SavedResult result(scratch_folder());
  report_all(result);
}

}  // namespace

void profile_bytes(std::string_view input) { report_files(input, with_checksums_mended); }

void profile_fields(std::string_view input) {
  report_files(input, [](std::string_view part) {
    std::string file = std::string(store::schema::magic) + "1\n";
    for (FieldText text(part); !text.has_ended();) file += framed(text.take_message());
    return file;
  });
}

}  // namespace fuzz
