#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "symbols/dwarf_names.hpp"
#include "symbols/line_tables.hpp"

namespace joules::symbols {

/// One function at an address, as DWARF has it.
struct SourceFrame {
  Dwarf_Die entry;
  /// Where in that function the address lies.
  SourcePlace place;
};

/// Inlined functions and source lines. Each compilation unit is indexed when it is first needed.
class DebugInfo {
 public:
  /// Finding the units touches a page of each, so `drop_pages` is called now and then.
  DebugInfo(Dwarf* dwarf, const std::function<void()>& drop_pages);

  /// The function that holds the address, then those inlined into it, outermost first. Empty if unknown.
  std::vector<SourceFrame> frames_at(std::uint64_t address);
  std::string name_of(const SourceFrame& frame) { return names_.function_name(frame.entry); }
  SourcePlace definition_of(const SourceFrame& frame);

 private:
  struct Range {
    std::uint64_t begin;
    std::uint64_t end;
    Dwarf_Die entry;
  };
  using Ranges = std::vector<Range>;

  static void add_ranges(Dwarf_Die entry, Ranges& ranges);
  static void sort(Ranges& ranges);
  static std::optional<Dwarf_Die> find(const Ranges& sorted, std::uint64_t address);
  static void index_functions(Dwarf_Die scope, int depth, Ranges& functions);
  static void index_inlined(Dwarf_Die scope, int depth, Ranges& inlined);
  /// The functions of a unit, or those inlined directly into a function.
  const Ranges& children_of(Dwarf_Die entry);

  Ranges units_;
  std::unordered_map<const void*, Ranges> children_;
  DwarfNames names_;
  LineTables lines_;
};

}  // namespace joules::symbols
