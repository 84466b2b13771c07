#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace joules::symbols {

template <typename Visit>
void for_each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int more = dwarf_child(&parent, &child); more == 0; more = dwarf_siblingof(&child, &child))
    visit(child);
}

bool is_fortran(Dwarf_Die entry);
/// A function's mangled name or, if it has none, its own.
std::string_view symbol_of(Dwarf_Die entry);

/// A namespace, a type, or a function with its local types.
bool may_hold_functions(Dwarf_Die& entry);

/// The names of inlined functions. GCC gives those that are private to a file no mangled name, so theirs is
/// put together here in the demangler's style, with parameters, so that overloads stay apart.
class DwarfNames {
 public:
  std::string function_name(Dwarf_Die entry, int depth = 0);

 private:
  std::optional<Dwarf_Die> parent_of(Dwarf_Die entry);
  Dwarf_Die typedef_of(Dwarf_Die type);
  std::string scope_prefix(Dwarf_Die entry, int depth);
  std::string parameters(Dwarf_Die function, int depth);
  std::string type_name(std::optional<Dwarf_Die> type, int depth);

  std::unordered_map<const void*, std::vector<Dwarf_Die>> children_;
};

}  // namespace joules::symbols
