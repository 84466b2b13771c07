#include "symbols/demangle.hpp"

#include <cxxabi.h>
// Without this, libiberty's header declares basename() in a way that contradicts the C library's.
#define HAVE_DECL_BASENAME 1
#include <demangle.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "text/strings.hpp"

namespace joules::symbols {
namespace {

using Demangled = std::unique_ptr<char, void (*)(void*)>;

Demangled demangle_rust(std::string_view symbol) {
  const bool may_be_rust = symbol.starts_with("_R") || symbol.starts_with("_ZN");
  return {may_be_rust ? ::rust_demangle(std::string(symbol).c_str(), DMGL_NO_OPTS) : nullptr, std::free};
}

// Fortran's compilers write every name in lower case, which leaves the capitals to them.
bool is_fortran_word(std::string_view word) {
  return !word.empty() && word.front() >= 'a' && word.front() <= 'z' &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

// Flang puts a capital before each scope: _QMheatFstepPinner.
std::optional<std::string> demangle_flang(std::string_view scopes) {
  std::vector<std::string> words;
  while (!scopes.empty()) {
    const std::string_view word = scopes.substr(1, scopes.find_first_of("MSFP", 1) - 1);
    if (!text::contains("MSFP", scopes.substr(0, 1)) || !(word.empty() || is_fortran_word(word)))
      return std::nullopt;
    if (!word.empty()) words.emplace_back(word);
    scopes.remove_prefix(1 + word.size());
  }
  return words.empty() ? std::nullopt : std::optional(text::join(words, "::"));
}

std::optional<std::string> demangle_fortran(std::string_view symbol) {
  if (symbol.starts_with("_Q")) return demangle_flang(symbol.substr(2));
  constexpr std::string_view mark = "_MOD_";
  const std::size_t at = symbol.find(mark, 3);
  if (!symbol.starts_with("__") || at == std::string_view::npos) return std::nullopt;
  // A dot sets a submodule off from its module.
  return text::replace_all(symbol.substr(2, at - 2), ".", "::") +
         "::" + std::string(symbol.substr(at + mark.size()));
}

}  // namespace

std::string demangle(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find('@'));
  // This comes first, because dots are a part of Rust's older mangling.
  if (const Demangled rust = demangle_rust(symbol)) return rust.get();
  for (const std::string_view copy :
       {".cold", ".part.", ".isra.", ".constprop.", ".lto_priv.", ".llvm.", ".localalias"}) {
    symbol = symbol.substr(0, symbol.find(copy, 1));
  }
  std::string name(symbol);
  if (!name.starts_with("_Z")) return demangle_fortran(name).value_or(name);
  const Demangled cpp(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return cpp ? cpp.get() : name;
}

bool is_rust_symbol(std::string_view symbol) { return demangle_rust(symbol) != nullptr; }

std::string_view without_fortran_suffix(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_of("._"));
  const std::string_view suffix = name.substr(stem.size());
  const bool is_numbered = suffix.size() > 1 && suffix.front() == '.' &&
                           std::all_of(suffix.begin() + 1, suffix.end(), text::is_digit);
  return is_fortran_word(stem) && (suffix == "_" || is_numbered) ? stem : name;
}

}  // namespace joules::symbols
