// The functions that a compiler makes of OpenMP's regions, and the waits of OpenMP's runtimes.
#pragma once

#include <string>
#include <string_view>

#include "symbols/debug_info.hpp"
#include "symbols/symbols.hpp"

namespace joules::symbols {

/// Whether it is the symbol of a parallel region or of a task.
bool is_outlined(std::string_view symbol);

struct OutlinedRegion {
  /// The name of the function that it stands in; empty if that is not known.
  std::string parent;
  /// Such as "{OpenMP region at line 12}". Without debug information, a number stands for the line.
  std::string label;
  SourcePlace pragma;
};

/// `debug_info` may be null.
OutlinedRegion describe_outlined(const Symbol& symbol, const ElfFile& file, const Symbols& symbols,
                                 DebugInfo* debug_info);

/// Whether it belongs to GCC's, LLVM's or Intel's runtime. Those may be linked into the program.
bool is_openmp_runtime(std::string_view module, std::string_view function);
/// A thread that spins calls these of the C library.
bool is_yield_or_clock(std::string_view module, std::string_view function);
/// Whether the code at that place in a function is part of a loop that spins. The runtimes are installed
/// without symbols, so the processor's hint for such a loop is all that there is to go by.
bool is_spinning(std::string_view function_code, std::size_t offset);

}  // namespace joules::symbols
