#include "symbols/debug_info.hpp"

#include <dwarf.h>

#include <algorithm>

namespace joules::symbols {
namespace {

constexpr int max_scope_depth = 200;
constexpr int units_between_drops = 16;

Dwarf_Word number_attribute(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value) == 0 ? value : 0;
}

}  // namespace

DebugInfo::DebugInfo(Dwarf* dwarf, const std::function<void()>& drop_pages) : lines_(dwarf) {
  // Clang writes no .debug_aranges, on which libdw's own search depends.
  Dwarf_CU* unit = nullptr;
  Dwarf_Die entry;
  for (int count = 1; dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0; ++count) {
    add_ranges(entry, units_);
    if (count % units_between_drops == 0) drop_pages();
  }
  sort(units_);
}

void DebugInfo::add_ranges(Dwarf_Die entry, Ranges& ranges) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &begin, &end)) > 0;) {
    // The linker moves the code that it discards to address 0.
    if (begin > 1 && begin < end) ranges.push_back({begin, end, entry});
  }
}

void DebugInfo::sort(Ranges& ranges) {
  std::stable_sort(ranges.begin(), ranges.end(),
                   [](const Range& a, const Range& b) { return a.begin < b.begin; });
}

std::optional<Dwarf_Die> DebugInfo::find(const Ranges& sorted, std::uint64_t address) {
  auto found = std::upper_bound(sorted.begin(), sorted.end(), address,
                                [](std::uint64_t at, const Range& range) { return at < range.begin; });
  if (found == sorted.begin()) return std::nullopt;
  // Each unit that has a copy of an inline function claims the one that the linker kept, which is the first.
  for (--found; found != sorted.begin() && (found - 1)->begin == found->begin && address < (found - 1)->end;)
    --found;
  return address < found->end ? std::optional(found->entry) : std::nullopt;
}

void DebugInfo::index_functions(Dwarf_Die scope, int depth, Ranges& functions) {
  for_each_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram) add_ranges(child, functions);
    if (depth < max_scope_depth && may_hold_functions(child)) index_functions(child, depth + 1, functions);
  });
}

void DebugInfo::index_inlined(Dwarf_Die scope, int depth, Ranges& inlined) {
  for_each_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine) add_ranges(child, inlined);
    if (tag == DW_TAG_lexical_block && depth < max_scope_depth) index_inlined(child, depth + 1, inlined);
  });
}

const DebugInfo::Ranges& DebugInfo::children_of(Dwarf_Die entry) {
  const auto [known, is_new] = children_.try_emplace(entry.addr);
  if (!is_new) return known->second;
  const int tag = dwarf_tag(&entry);
  if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
    index_inlined(entry, 0, known->second);
  } else {
    Dwarf_Die split{};
    dwarf_cu_info(entry.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    index_functions(split.addr != nullptr ? split : entry, 0, known->second);
  }
  sort(known->second);
  return known->second;
}

std::vector<SourceFrame> DebugInfo::frames_at(std::uint64_t address) {
  std::vector<SourceFrame> frames;
  std::optional<Dwarf_Die> unit = find(units_, address);
  for (auto scope = unit; scope && (scope = find(children_of(*scope), address));) {
    // The caller's line is that of the call that was inlined.
    if (!frames.empty()) {
      frames.back().place = {lines_.file_of(scope->cu, number_attribute(*scope, DW_AT_call_file)),
                             static_cast<int>(number_attribute(*scope, DW_AT_call_line))};
    }
    frames.push_back({*scope});
  }
  if (!frames.empty()) frames.back().place = lines_.place_at(*unit, address);
  return frames;
}

// dwarf_decl_file refuses file 0, which in DWARF 5 is the unit's own.
SourcePlace DebugInfo::definition_of(const SourceFrame& frame) {
  Dwarf_Die entry = frame.entry;
  SourcePlace place;
  Dwarf_Attribute attribute;
  if (Dwarf_Word number = 0;
      dwarf_formudata(dwarf_attr_integrate(&entry, DW_AT_decl_file, &attribute), &number) == 0)
    place.file = lines_.file_of(attribute.cu, number);
  dwarf_decl_line(&entry, &place.line);
  return place;
}

}  // namespace joules::symbols
