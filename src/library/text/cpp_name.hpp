// Demangled C++ names, and those of other languages where they would be mistaken for such.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joules::text {

/// Of code that has no name, or none yet.
inline constexpr const char* unknown_name = "[unknown]";
/// The frame of all time in the kernel, and the module of the functions below that frame.
inline constexpr const char* kernel_name = "[kernel]";
/// What the name of a file's procedure linkage table starts with.
inline constexpr const char* plt_name_prefix = "[plt of ";
inline constexpr const char* openmp_spinning_name = "[OpenMP spinning at a barrier or lock]";

/// The name without the return type that a template's has in front.
std::string_view qualified_name(std::string_view name);

/// The qualified name without template arguments and parameters, which symbols and DWARF spell differently.
std::string bare_name(std::string_view name);

/// The qualified name or, for Rust's "<Type as Trait>::method", the type, without any reference to it, and
/// the trait.
std::vector<std::string_view> owners_of(std::string_view name);

/// With "{lambda}" for each lambda, whose line or number an edit above it changes. So too for OpenMP's
/// regions and JavaScript's anonymous functions.
std::string without_lambda_numbers(std::string_view name);

/// Removes each "(anonymous namespace)::", which nobody types.
std::string without_anonymous_namespaces(std::string_view name);

/// Whether it is that of a constructor, a destructor or an assignment.
bool is_special_member(std::string_view name);

/// Of a function that is named by its address, such as "libz.so+0x1a2b0".
std::optional<std::string_view> module_of_unnamed(std::string_view name);

/// For a terminal: gives up template arguments, then parameters, then the end, until it fits.
std::string short_name(std::string_view name, std::size_t max_characters);

}  // namespace joules::text
