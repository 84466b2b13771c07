// Symbols as the programmer wrote them.
#pragma once

#include <string>
#include <string_view>

namespace joules::symbols {

/// The name behind a symbol of C++, of Rust or of a Fortran module, without Rust's hashes. A compiler's
/// copies of a function f, such as f.cold, get the name of f.
std::string demangle(std::string_view symbol);

/// In either of Rust's manglings.
bool is_rust_symbol(std::string_view symbol);

/// For a file that is known to hold Fortran: `solve_` is `solve`, and gfortran's `inner.0` is `inner`.
std::string_view without_fortran_suffix(std::string_view name);

}  // namespace joules::symbols
