// What an address means. Locations and functions live as long as the Unwinder that found them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace joules::symbols {

/// Those whose stacks or names need care of their own.
enum class Language : std::uint8_t { native, python, java, node, dotnet, go };

/// The module of all code that a program generates while it runs.
inline constexpr std::string_view generated_module = "[jit]";

struct Function {
  std::string name;
  /// The path of the program or library.
  std::string_view module;
  /// Where it is defined; empty and 0 if unknown.
  std::string_view file;
  int line = 0;
  /// See application.hpp.
  bool is_application = false;
  /// `static`, or in an anonymous namespace.
  bool is_local = false;
  /// The compiler wrote it, as it does a copy constructor.
  bool is_implicit = false;
  /// It stands for one address of generated code, whose name may yet come.
  bool is_placeholder = false;
};

/// A function that was named by its address, and the one that it turned out to be.
using LateName = std::pair<const Function*, const Function*>;

struct Frame {
  const Function* function = nullptr;
  /// Where in that function the address lies; empty and 0 if unknown.
  std::string_view file;
  int line = 0;
};

/// The function that holds an address, then those inlined into it, outermost first. Never empty.
using Location = std::vector<Frame>;

}  // namespace joules::symbols
