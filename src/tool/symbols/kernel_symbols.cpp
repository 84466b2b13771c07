#include "symbols/kernel_symbols.hpp"

#include <algorithm>
#include <istream>

#include "symbols/demangle.hpp"
#include "text/cpp_name.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::symbols {
namespace {

// The listing has no sizes. An address further from any symbol is in code that it leaves out.
constexpr std::uint64_t largest_function_bytes = 64 << 10;

}  // namespace

KernelSymbols::KernelSymbols(std::istream& listing) {
  for (std::string whole_line; std::getline(listing, whole_line);) {
    const std::string_view line = whole_line;
    // address type name [module]
    const std::size_t blank = line.find(' ');
    if (blank == std::string_view::npos || line.size() < blank + 4 ||
        !text::contains("tTwW", line.substr(blank + 1, 1)))
      continue;
    const std::uint64_t begin = text::parse_unsigned(line.substr(0, blank), 16).value_or(0);
    const std::string_view name = line.substr(blank + 3, line.find('\t') - blank - 3);
    // Each function has one of these for the padding in front of it.
    if (begin == 0 || name.starts_with("__pfx_")) continue;
    entries_.push_back({begin, names_.size()});
    names_.append(name).push_back('\0');
  }
  // Only modules are out of order.
  const auto by_begin = [](const Entry& a, const Entry& b) { return a.begin < b.begin; };
  if (!std::is_sorted(entries_.begin(), entries_.end(), by_begin))
    std::sort(entries_.begin(), entries_.end(), by_begin);
}

const Location* KernelSymbols::find(std::uint64_t address) {
  const auto after = std::partition_point(entries_.begin(), entries_.end(),
                                          [&](const Entry& entry) { return entry.begin <= address; });
  if (after == entries_.begin() || address - (after - 1)->begin > largest_function_bytes) return nullptr;
  const auto [entry, is_new] = known_.try_emplace((after - 1)->begin);
  Known& known = entry->second;
  if (is_new) {
    // Being local to "kernel" keeps its memcpy apart from the C library's.
    known.function = {.name = demangle(&names_[(after - 1)->name_at]),
                      .module = text::kernel_name,
                      .file = "kernel",
                      .is_local = true};
    known.location = {{&known.function}};
  }
  return &known.location;
}

}  // namespace joules::symbols
