#include "symbols/go_table.hpp"

#include <algorithm>

#include "symbols/bytes.hpp"

namespace joules::symbols {
namespace {

constexpr std::uint32_t magic_of_1_18 = 0xFFFFFFF0;
constexpr std::uint32_t magic_of_1_20 = 0xFFFFFFF1;
constexpr std::size_t longest_go_name_bytes = 4096;
constexpr std::size_t most_inlined_calls = 100;
constexpr std::uint32_t largest_frame_bytes = 1U << 30U;

// The places of 64-bit words in the table's header, and in the description of the module.
enum class GoHeader : std::uint8_t {
  function_count = 1,
  names = 4,
  unit_files,
  file_names,
  pc_values,
  functions
};
enum class GoModule : std::uint8_t {
  header,
  names,
  text = 22,
  function_data_of_1_18 = 38,
  function_data_of_1_20 = 40
};

template <typename Place>
std::uint64_t word_of(std::string_view bytes, Place place) {
  return number_at<std::uint64_t>(bytes, std::uint64_t{8} * static_cast<unsigned>(place));
}

std::uint32_t take_varint(std::string_view& bytes) {
  std::uint32_t value = 0;
  for (unsigned shift = 0; shift < 32 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= (byte & 0x7FU) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

}  // namespace

// One function's record: 32-bit fields, four single bytes, and then the offsets of its further tables.
class GoTable::Function {
 public:
  Function(const GoTable& table, std::string_view record)
      : table_(table), record_(record), tables_at_(table.is_from_1_20_ ? 44 : 40) {}

  // Offsets are from the function's start.
  std::optional<GoCode> describe(std::uint32_t offset) const {
    constexpr unsigned begins_or_switches_stack = 3;
    GoCode code{
        .frame_bytes = value_at(field(frame_sizes), offset),
        .is_outermost = (number_at<std::uint8_t>(record_, tables_at_ - 3) & begins_or_switches_stack) != 0};
    if (code.frame_bytes > largest_frame_bytes) code.frame_bytes.reset();
    for (std::string_view call;
         code.frames.size() < most_inlined_calls && !(call = inlined_call_at(offset)).empty();) {
      const std::string_view inlined = name_at(number_at<std::uint32_t>(call, table_.is_from_1_20_ ? 4 : 12));
      if (inlined.empty()) break;
      code.frames.push_back(frame_at(inlined, offset));
      offset = number_at<std::uint32_t>(call, table_.is_from_1_20_ ? 8 : 16);
    }
    code.frames.push_back(frame_at(name_at(field(name)), offset));
    std::reverse(code.frames.begin(), code.frames.end());
    return code.frames.front().name.empty() ? std::nullopt : std::optional(std::move(code));
  }

 private:
  enum Field : std::uint8_t { name = 1, frame_sizes = 4, files, lines, pc_table_count, first_unit_file };

  std::uint32_t field(Field place) const {
    return number_at<std::uint32_t>(record_, std::uint64_t{4} * place);
  }
  std::uint32_t further_table(std::uint64_t index) const {
    return number_at<std::uint32_t>(record_, tables_at_ + 4 * index);
  }

  // An offset into the middle of a name comes of a layout that is not the one expected.
  std::string_view name_at(std::uint32_t offset) const {
    const bool is_start = offset == 0 || number_at<char>(table_.names_, offset - 1) == '\0';
    return is_start ? string_at(table_.names_, offset, longest_go_name_bytes) : "";
  }

  // A table is pairs of a change in the value, which starts at -1, and of the instructions for which it
  // holds.
  std::optional<std::uint32_t> value_at(std::uint32_t table, std::uint32_t offset) const {
    std::string_view pairs = table != 0 ? bytes_from(table_.pc_values_, table) : "";
    std::uint32_t value = UINT32_MAX;
    for (std::uint64_t end = 0; !pairs.empty();) {
      const std::uint32_t change = take_varint(pairs);
      const std::uint64_t instructions = take_varint(pairs);
      if ((change == 0 && end > 0) || instructions == 0) break;
      value += (change & 1U) != 0 ? ~(change >> 1U) : change >> 1U;
      end += instructions * table_.instruction_bytes_;
      if (offset < end) return value <= INT32_MAX ? std::optional(value) : std::nullopt;
    }
    return std::nullopt;
  }

  // Empty where the code is the function's own.
  std::string_view inlined_call_at(std::uint32_t offset) const {
    constexpr unsigned indexes_table = 2;
    constexpr unsigned calls_table = 3;
    if (field(pc_table_count) <= indexes_table ||
        number_at<std::uint8_t>(record_, tables_at_ - 1) <= calls_table)
      return "";
    const auto index = value_at(further_table(indexes_table), offset);
    const std::uint64_t calls = further_table(std::uint64_t{field(pc_table_count)} + calls_table);
    const std::uint64_t call_bytes = table_.is_from_1_20_ ? 16 : 20;
    return index ? bytes_from(table_.function_data_, calls + *index * call_bytes) : "";
  }

  GoFrame frame_at(std::string_view function, std::uint32_t offset) const {
    const auto file = value_at(field(files), offset);
    const auto line = value_at(field(lines), offset);
    if (!file || !line) return {function};
    const auto path =
        number_at<std::uint32_t>(table_.unit_files_, 4 * (std::uint64_t{field(first_unit_file)} + *file));
    return {function, string_at(table_.file_names_, path, longest_go_name_bytes), static_cast<int>(*line)};
  }

  const GoTable& table_;
  std::string_view record_;
  std::size_t tables_at_;
};

std::optional<GoTable> GoTable::locate(std::string_view data, const Memory& memory) {
  for (; !data.empty(); data = bytes_from(data, 8)) {
    const std::uint64_t address = word_of(data, GoModule::header);
    const std::string_view header = memory(address);
    const auto magic = number_at<std::uint32_t>(header, 0);
    if ((magic != magic_of_1_18 && magic != magic_of_1_20) || number_at<std::uint8_t>(header, 7) != 8 ||
        word_of(data, GoModule::names) != address + word_of(header, GoHeader::names))
      continue;
    const auto part = [&](GoHeader place) { return bytes_from(header, word_of(header, place)); };
    GoTable table;
    table.is_from_1_20_ = magic == magic_of_1_20;
    table.instruction_bytes_ = number_at<std::uint8_t>(header, 6);
    table.text_address_ = word_of(data, GoModule::text);
    table.names_ = part(GoHeader::names);
    table.unit_files_ = part(GoHeader::unit_files);
    table.file_names_ = part(GoHeader::file_names);
    table.pc_values_ = part(GoHeader::pc_values);
    table.functions_ = part(GoHeader::functions);
    table.function_count_ = std::min(word_of(header, GoHeader::function_count), table.functions_.size() / 8);
    table.function_data_ = memory(word_of(
        data, table.is_from_1_20_ ? GoModule::function_data_of_1_20 : GoModule::function_data_of_1_18));
    return table;
  }
  return std::nullopt;
}

// The index has each function's start and the place of its record, and then the end of the last.
std::optional<GoCode> GoTable::find(std::uint64_t address) const {
  const auto start_of = [&](std::uint64_t index) { return number_at<std::uint32_t>(functions_, 8 * index); };
  const std::uint64_t offset = address - text_address_;
  if (offset < start_of(0) || offset >= start_of(function_count_)) return std::nullopt;
  std::uint64_t first = 0;
  for (std::uint64_t last = function_count_; last - first > 1;) {
    const std::uint64_t middle = first + (last - first) / 2;
    (start_of(middle) <= offset ? first : last) = middle;
  }
  return Function(*this, bytes_from(functions_, number_at<std::uint32_t>(functions_, 8 * first + 4)))
      .describe(static_cast<std::uint32_t>(offset - start_of(first)));
}

}  // namespace joules::symbols
