// What `app` holds when no filter is given: the code that a user wrote, and not that of a language's runtime.
#pragma once

#include <string_view>

#include "symbols/elf_file.hpp"

namespace joules::symbols {

/// The standard library and the system's headers, as far as that can be told without knowing the language.
bool is_system_code(std::string_view name, std::string_view file);
bool is_rust_runtime(std::string_view name);
bool is_go_runtime(std::string_view name);
bool is_jdk_method(std::string_view name);
bool is_python_library(std::string_view file);
bool is_dotnet_assembly(std::string_view assembly);

/// Whether it is the program of CPython, Java, Node or .NET, which holds none of a user's code.
bool is_launcher(const ElfFile& file, std::string_view path);
/// Under such a program, a user's native code is in libraries: extensions, and whatever else is neither
/// the system's nor the runtime's.
bool is_users_library(std::string_view path, std::string_view launcher_path);

}  // namespace joules::symbols
