#include "symbols/application.hpp"

#include <algorithm>
#include <set>

#include "text/cpp_name.hpp"
#include "text/strings.hpp"

namespace joules::symbols {
namespace {

using text::starts_with_any;

// .NET gives each application a copy of its launcher, of about 80 KB, and under the application's name.
constexpr std::size_t largest_dotnet_launcher_bytes = 1 << 20;

bool is_installed_package(std::string_view path) {
  return text::contains(path, "/site-packages/") || text::contains(path, "/dist-packages/");
}

// A path that begins with no crate's name is a primitive type or a type parameter.
bool names_users_crate(std::string_view path) {
  const std::size_t crate_end = path.find_first_of(":<> ,;([&*");
  return crate_end != std::string_view::npos && crate_end > 0 && path[crate_end] == ':' &&
         !starts_with_any(path,
                          {"std::", "core::", "alloc::", "hashbrown::", "compiler_builtins::", "__rust"});
}

}  // namespace

bool is_system_code(std::string_view name, std::string_view file) {
  return starts_with_any(text::qualified_name(name),
                         {"std::", "__", "_start", "_dl_", "_IO_", "_int_", "_Unwind_", "[", "operator new",
                          "operator delete", "_gfortran", "_Fortran", "Fortran::", "gomp_", "GOMP_", "_cgo_",
                          "x_cgo_", "rust_eh_"}) ||
         starts_with_any(file, {"/usr/include/", "/usr/local/include/", "/usr/lib/", "/usr/bin/../",
                                "/rustc/", "/rust/deps/", "/usr/src/rustc-"}) ||
         text::contains(file, "/include/c++/");
}

bool is_rust_runtime(std::string_view name) {
  const std::vector<std::string_view> paths = text::owners_of(name);
  // The standard library formats any reference, which the newer mangling names by the type behind it.
  if (name.starts_with("<&") && paths.back().starts_with("core::fmt::")) return true;
  return std::none_of(paths.begin(), paths.end(), names_users_crate);
}

bool is_go_runtime(std::string_view name) {
  // A module of the user's needs no dot in its name, but cannot take one of these.
  static const std::set<std::string_view> standard = {
      "archive", "bufio",   "bytes",    "cmp",      "compress", "container", "context", "crypto",  "database",
      "debug",   "embed",   "encoding", "errors",   "expvar",   "flag",      "fmt",     "go",      "hash",
      "html",    "image",   "index",    "internal", "io",       "iter",      "log",     "maps",    "math",
      "mime",    "net",     "os",       "path",     "plugin",   "reflect",   "regexp",  "runtime", "slices",
      "sort",    "strconv", "strings",  "sync",     "syscall",  "testing",   "text",    "time",    "type",
      "unicode", "unique",  "vendor",   "weak"};
  const std::string_view path = name.substr(0, name.find_first_of("(["));
  const std::size_t slash = path.find('/');
  const std::size_t end = slash != std::string_view::npos ? slash : path.find_first_of(".:");
  // The runtime's assembly has functions without a package.
  return end == std::string_view::npos || standard.contains(path.substr(0, end));
}

bool is_jdk_method(std::string_view name) {
  return starts_with_any(name,
                         {"java.", "javax.", "jdk.", "sun.", "com.sun.", "org.w3c.dom.", "org.xml.sax."});
}

bool is_python_library(std::string_view file) {
  return file.starts_with("<frozen ") ||
         ((text::contains(file, "/lib/python3.") || text::contains(file, "/lib64/python3.")) &&
          !is_installed_package(file));
}

bool is_dotnet_assembly(std::string_view assembly) {
  return assembly == "System" || starts_with_any(assembly, {"System.", "Microsoft."});
}

bool is_launcher(const ElfFile& file, std::string_view path) {
  const std::string_view symbols = file.section_bytes(".dynstr");
  const std::string_view name = text::base_name(path);
  // A program that embeds Python or Node has their symbols too.
  if (text::contains(name, "python") && text::contains(symbols, "Py_BytesMain")) return true;
  if (name.starts_with("node") && text::contains(symbols, "_ZN4node5StartE")) return true;
  return text::contains(symbols, "JLI_Launch") ||
         (file.status().size_bytes <= largest_dotnet_launcher_bytes &&
          text::contains(file.section_bytes(".rodata"), "hostfxr_main_startupinfo"));
}

bool is_users_library(std::string_view path, std::string_view launcher_path) {
  const std::string_view name = text::base_name(path);
  if (is_installed_package(path)) return text::contains(name, ".cpython-") || name.ends_with(".abi3.so");
  if (name.ends_with(".node")) return true;
  // These are installed anywhere under a package manager such as Spack, and beside an application of .NET.
  static const std::set<std::string_view> of_toolchains = {
      "ld",        "libc",     "libm",       "libstdc++",     "libc++",     "libgcc_s",  "libgfortran",
      "libgomp",   "libomp",   "libiomp5",   "libffi",        "libpython3", "libjoules", "libcoreclr",
      "libclrjit", "libclrgc", "libhostfxr", "libhostpolicy", "libSystem"};
  const std::size_t bin = launcher_path.rfind("/bin/");
  const std::string prefix(launcher_path.substr(0, bin));
  const bool is_beside_launcher =
      bin != std::string_view::npos && starts_with_any(path, {prefix + "/lib/", prefix + "/lib64/"});
  return !is_beside_launcher && !is_python_library(path) &&
         !of_toolchains.contains(name.substr(0, name.find_first_of(".-"))) &&
         !starts_with_any(path, {"[", "/lib/", "/lib64/", "/usr/lib", "/usr/local/lib", "/usr/local/cuda"});
}

}  // namespace joules::symbols
