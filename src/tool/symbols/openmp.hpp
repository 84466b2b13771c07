// The functions that a compiler makes of OpenMP's regions, and the waits of OpenMP's runtimes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "symbols/debug_info.hpp"

namespace joules::symbols {

/// Whether it is the symbol of a parallel region or of a task.
bool is_outlined(std::string_view symbol);

struct OutlinedRegion {
  /// Such as "solve(int)::{OpenMP region at line 12}".
  std::string name;
  SourcePlace pragma;
};

/// For the outlined function that begins at the address. Without debug information, which is then null, a
/// number stands for the line.
OutlinedRegion describe_outlined(std::string_view symbol, std::uint64_t address, DebugInfo* debug_info);

/// Whether it belongs to GCC's, LLVM's or Intel's runtime. Those may be linked into the program.
bool is_openmp_runtime(std::string_view module, std::string_view function);
/// A thread that spins calls these of the C library.
bool is_yield_or_clock(std::string_view module, std::string_view function);
/// Whether the code at that place in a function is part of a loop that spins. The runtimes are installed
/// without symbols, so the processor's hint for such a loop is all that there is to go by.
bool is_spinning(std::string_view function_code, std::size_t offset);

}  // namespace joules::symbols
