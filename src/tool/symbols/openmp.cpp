#include "symbols/openmp.hpp"

#include <algorithm>
#include <optional>

#include "symbols/bytes.hpp"
#include "symbols/demangle.hpp"
#include "text/strings.hpp"

namespace joules::symbols {
namespace {

// LLVM's loop is the longest, since it also looks for tasks.
constexpr std::size_t spin_loop_bytes = 1024;

#if defined(__x86_64__)
constexpr bool is_x86_64 = true;
constexpr std::string_view spin_hint = "\xF3\x90";    // pause
constexpr std::string_view system_call = "\x0F\x05";  // syscall
#else
constexpr bool is_x86_64 = false;
constexpr std::string_view spin_hint = "\x3F\x20\x03\xD5";      // yield
constexpr std::string_view system_call("\x01\x00\x00\xD4", 4);  // svc 0
#endif

constexpr int deepest_region_nesting = 8;

// What stands before the mark is the symbol of the region's function. Clang has that only from 17 on, and not
// for tasks.
std::size_t find_outline_mark(std::string_view symbol) {
  std::size_t at = std::string_view::npos;
  for (const std::string_view mark : {"._omp_fn", ".omp_outlined", ".omp_task_entry", "..omp_par"})
    at = std::min(at, symbol.find(mark));
  return at;
}

// The one instruction of x86-64 that takes the region's address or calls it. It is in the same object file.
std::optional<std::uint64_t> find_reference(const ElfFile& file, std::uint64_t region) {
  constexpr std::uint64_t reach_bytes = 1 << 20;
  GElf_Shdr section;
  if (!is_x86_64 || gelf_getshdr(file.find_section(".text"), &section) == nullptr) return std::nullopt;
  const std::uint64_t begin = std::max(section.sh_addr, region - std::min(region, reach_bytes));
  const std::string_view code = file.bytes_at(begin).substr(0, 2 * reach_bytes);
  for (std::size_t at = 2; at + 4 <= code.size(); ++at) {
    const std::int64_t operand = number_at<std::int32_t>(code, at);
    const auto before = number_at<std::uint8_t>(code, at - 1);
    const bool is_lea = code[at - 2] == '\x8D' && (before & 0xC7U) == 5;
    const bool is_call = before == 0xE8;
    const bool is_move = (before & 0xF8U) == 0xB8;
    if ((is_lea || is_call) ? begin + at + 4 + operand == region
                            : is_move && static_cast<std::uint64_t>(operand) == region)
      return begin + at;
  }
  return std::nullopt;
}

std::string label_of(std::string_view symbol, int line) {
  const std::string_view digits =
      symbol.substr(std::min(symbol.size(), symbol.find_first_of("0123456789", find_outline_mark(symbol))));
  const std::string place = line > 0         ? " at line " + std::to_string(line)
                            : digits.empty() ? ""
                                             : " #" + std::string(digits.substr(0, digits.find('.')));
  return (text::contains(symbol, ".omp_task_entry") ? "{OpenMP task" : "{OpenMP region") + place + "}";
}

struct RegionReader {
  const ElfFile& file;
  const Symbols& symbols;
  DebugInfo* debug_info;

  std::vector<SourceFrame> frames_at(std::uint64_t address) const {
    return debug_info != nullptr ? debug_info->frames_at(address) : std::vector<SourceFrame>{};
  }

  // By the symbol and the debug information of the region itself.
  OutlinedRegion describe_alone(const Symbol& symbol) const {
    const std::string_view name = symbol.name;
    const std::size_t mark = find_outline_mark(name);
    OutlinedRegion region{.parent = demangle(name.substr(0, mark))};
    if (const std::vector<SourceFrame> frames = frames_at(symbol.begin); !frames.empty()) {
      // GCC gives a region no line of its own, but its first instruction has that of the pragma.
      region.pragma = debug_info->definition_of(frames.front());
      if (region.pragma.line == 0) region.pragma = frames.front().place;
      // Only the debug information has the name of Fortran's main program, and it nests the region in that.
      const std::string nested = is_fortran(frames.front().entry) ? debug_info->name_of(frames.front()) : "";
      if (const std::size_t end = nested.rfind("::", find_outline_mark(nested)); end != std::string::npos)
        region.parent = nested.substr(0, end);
    }
    region.label = label_of(name, region.pragma.line);
    return region;
  }

  OutlinedRegion describe(const Symbol& symbol, int depth) const {
    OutlinedRegion region = describe_alone(symbol);
    // With -g, Clang wraps a region's body in a second function, which has the line of the pragma.
    const bool is_wrapped = text::contains(symbol.name, "_debug__");
    if ((!region.parent.empty() && !is_wrapped) || depth >= deepest_region_nesting) return region;
    const std::optional<std::uint64_t> reference = find_reference(file, symbol.begin);
    const Symbol* starter = reference ? symbols.find(*reference) : nullptr;
    if (starter == nullptr) return region;
    if (is_outlined(starter->name)) {
      OutlinedRegion outer = describe(*starter, depth + 1);
      if (is_wrapped) return outer;
      region.parent = std::move(outer.parent);
    } else if (region.parent.empty()) {
      const std::vector<SourceFrame> frames = frames_at(*reference);
      const bool is_inlined = frames.size() > 1 && !is_outlined(symbol_of(frames.back().entry));
      region.parent = is_inlined ? debug_info->name_of(frames.back()) : demangle(starter->name);
    }
    return region;
  }
};

}  // namespace

bool is_outlined(std::string_view symbol) { return find_outline_mark(symbol) != std::string_view::npos; }

OutlinedRegion describe_outlined(const Symbol& symbol, const ElfFile& file, const Symbols& symbols,
                                 DebugInfo* debug_info) {
  return RegionReader{file, symbols, debug_info}.describe(symbol, 0);
}

bool is_openmp_runtime(std::string_view module, std::string_view function) {
  return text::starts_with_any(text::base_name(module), {"libgomp", "libomp.", "libomp-", "libiomp"}) ||
         text::starts_with_any(function, {"gomp_", "GOMP_", "__kmp"});
}

bool is_yield_or_clock(std::string_view module, std::string_view function) {
  return module == "[vdso]" || function.ends_with("sched_yield") || function.ends_with("clock_gettime");
}

bool is_spinning(std::string_view function_code, std::size_t offset) {
  // GCC's runtime goes to sleep in the function in which it has spun.
  if (function_code.substr(0, offset).ends_with(system_call)) return false;
  const std::size_t begin = offset - std::min(offset, spin_loop_bytes);
  return begin < function_code.size() &&
         text::contains(function_code.substr(begin, offset + spin_loop_bytes - begin), spin_hint);
}

}  // namespace joules::symbols
