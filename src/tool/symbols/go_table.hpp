// The table that Go's runtime keeps for its own tracebacks, so that no `strip` removes it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace joules::symbols {

struct GoFrame {
  std::string_view name;
  /// Where in that function the address lies; empty and 0 if unknown.
  std::string_view file;
  int line = 0;
};

struct GoCode {
  /// The function that holds the address, then those inlined into it. Never empty.
  std::vector<GoFrame> frames;
  /// How far the function has lowered the stack pointer at this address.
  std::optional<std::uint32_t> frame_bytes;
  /// A goroutine begins here, or the runtime has changed over to a stack of its own.
  bool is_outermost = false;
};

/// Of a 64-bit program of Go 1.18 or later. It trusts none of the bytes.
class GoTable {
 public:
  /// Gives the bytes of the file from an address of the program on, or none.
  using Memory = std::function<std::string_view(std::uint64_t)>;

  /// `data` is the section in which the runtime's description of its module lies, which leads to the table
  /// however the program was linked. The bytes must outlive the result.
  static std::optional<GoTable> locate(std::string_view data, const Memory& memory);

  /// Nothing for an address outside Go's own code.
  std::optional<GoCode> find(std::uint64_t address) const;

 private:
  class Function;

  /// Go 1.20 changed the records of functions and of inlined calls.
  bool is_from_1_20_ = false;
  std::uint32_t instruction_bytes_ = 1;
  std::uint64_t text_address_ = 0;
  std::uint64_t function_count_ = 0;
  std::string_view names_;
  std::string_view unit_files_;
  std::string_view file_names_;
  std::string_view pc_values_;
  std::string_view functions_;
  std::string_view function_data_;
};

}  // namespace joules::symbols
