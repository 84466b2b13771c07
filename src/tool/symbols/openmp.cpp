#include "symbols/openmp.hpp"

#include <algorithm>
#include <optional>

#include "symbols/demangle.hpp"
#include "text/strings.hpp"

namespace joules::symbols {
namespace {

// LLVM's loop is the longest, since it also looks for tasks.
constexpr std::size_t spin_loop_bytes = 1024;

#if defined(__x86_64__)
constexpr std::string_view spin_hint = "\xF3\x90";    // pause
constexpr std::string_view system_call = "\x0F\x05";  // syscall
#else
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

// GCC gives a region no line of its own, but its first instruction has that of the pragma.
SourcePlace pragma_of(const SourceFrame& region, DebugInfo& debug_info) {
  const SourcePlace definition = debug_info.definition_of(region);
  return definition.line != 0 ? definition : region.place;
}

// The call that starts a region has the line of its pragma. Of a template's instances, it is the nearest.
std::string find_starter(std::uint64_t region, DebugInfo& debug_info, int depth) {
  const std::vector<SourceFrame> own = debug_info.frames_at(region);
  if (own.empty() || depth > deepest_region_nesting) return "";
  std::vector<std::uint64_t> calls = debug_info.addresses_of(pragma_of(own.front(), debug_info), region);
  const auto later =
      std::partition(calls.begin(), calls.end(), [&](std::uint64_t call) { return call < region; });
  std::sort(calls.begin(), later, std::greater());
  std::optional<std::uint64_t> outer_region;
  for (const std::uint64_t call : calls) {
    const std::vector<SourceFrame> frames = debug_info.frames_at(call);
    if (frames.empty()) continue;
    if (const std::string_view caller = symbol_of(frames.back().entry); !text::contains(caller, ".omp"))
      return debug_info.name_of(frames.back());
    if (!outer_region && frames.front().entry.addr != own.front().entry.addr) outer_region = call;
  }
  return outer_region ? find_starter(*outer_region, debug_info, depth + 1) : "";
}

std::string parent_name(std::string_view symbol, std::uint64_t address, const SourceFrame* region,
                        DebugInfo* debug_info) {
  // Only the debug information has the name of Fortran's main program, and it nests the region in that.
  if (region != nullptr && is_fortran(region->entry)) {
    std::string nested = debug_info->name_of(*region);
    nested.resize(std::min(nested.size(), nested.rfind("::", find_outline_mark(nested))));
    if (!is_outlined(nested)) return nested;
  }
  if (const std::size_t mark = find_outline_mark(symbol); mark > 0) return demangle(symbol.substr(0, mark));
  return region != nullptr ? find_starter(address, *debug_info, 0) : "";
}

}  // namespace

bool is_outlined(std::string_view symbol) { return find_outline_mark(symbol) != std::string_view::npos; }

OutlinedRegion describe_outlined(std::string_view symbol, std::uint64_t address, DebugInfo* debug_info) {
  const std::vector<SourceFrame> frames =
      debug_info != nullptr ? debug_info->frames_at(address) : std::vector<SourceFrame>{};
  const SourceFrame* region = frames.empty() ? nullptr : frames.data();
  const SourcePlace pragma = region != nullptr ? pragma_of(*region, *debug_info) : SourcePlace{};
  const std::string_view digits =
      symbol.substr(std::min(symbol.size(), symbol.find_first_of("0123456789", find_outline_mark(symbol))));
  const std::string place = pragma.line > 0  ? " at line " + std::to_string(pragma.line)
                            : digits.empty() ? ""
                                             : " #" + std::string(digits.substr(0, digits.find('.')));
  const std::string parent = parent_name(symbol, address, region, debug_info);
  return {(parent.empty() ? "" : parent + "::") + "{OpenMP region" + place + "}", pragma};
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
