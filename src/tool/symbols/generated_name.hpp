#pragma once

#include <string>
#include <string_view>

#include "symbols/location.hpp"

namespace joules::symbols {

/// HotSpot's one name for all methods that it has not compiled.
inline constexpr std::string_view java_interpreter_name = "Interpreter";

/// What an entry of a perf map or a jitdump stands for. It is the same for each compilation of a function.
struct GeneratedName {
  std::string name;
  /// Empty and 0 if the runtime does not tell.
  std::string file;
  int line = 0;
  bool is_application = false;
  /// Of the runtime that spells its entries so.
  Language language = Language::native;
};

/// An entry of no known kind keeps its text. It is a stub in a known runtime, and else the user's code.
GeneratedName parse_generated_name(std::string_view entry, bool is_in_known_runtime);

}  // namespace joules::symbols
