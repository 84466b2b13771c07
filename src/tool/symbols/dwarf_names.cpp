#include "symbols/dwarf_names.hpp"

#include <dwarf.h>

#include <algorithm>
#include <map>

#include "symbols/demangle.hpp"
#include "text/strings.hpp"

namespace joules::symbols {
namespace {

constexpr int max_name_depth = 24;

std::optional<Dwarf_Die> follow(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr(&entry, name, &attribute), &target) == nullptr) return std::nullopt;
  return target;
}

// The entry that stands inside the namespace or class.
Dwarf_Die declaration_of(Dwarf_Die entry) {
  for (int hops = 0; hops < max_name_depth; ++hops) {
    auto next = follow(entry, DW_AT_abstract_origin);
    if (!next) next = follow(entry, DW_AT_specification);
    if (!next) break;
    entry = *next;
  }
  return entry;
}

bool is_class(int tag) {
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_enumeration_type;
}

bool is_in_any(Dwarf_Die entry, std::initializer_list<int> languages) {
  Dwarf_Die unit;
  return std::count(languages.begin(), languages.end(),
                    dwarf_srclang(dwarf_diecu(&entry, &unit, nullptr, nullptr))) > 0;
}

const char* linkage_name(Dwarf_Die entry) {
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
    Dwarf_Attribute attribute;
    if (const char* mangled = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute)))
      return mangled;
  }
  return nullptr;
}

std::string base_type_name(const std::string& gcc_name) {
  static const std::map<std::string, std::string> demanglers = {
      {"long int", "long"},           {"long unsigned int", "unsigned long"},
      {"long long int", "long long"}, {"long long unsigned int", "unsigned long long"},
      {"short int", "short"},         {"short unsigned int", "unsigned short"}};
  const auto found = demanglers.find(gcc_name);
  return found != demanglers.end() ? found->second : gcc_name;
}

bool is_lambda(Dwarf_Die type) {
  const char* name = dwarf_diename(&type);
  if (name != nullptr) return *name == '<';
  bool is_callable = false;
  for_each_child(type, [&](Dwarf_Die& member) {
    const char* member_name = dwarf_diename(&member);
    const std::string_view known = member_name != nullptr ? member_name : "";
    is_callable |= known.starts_with("operator()") || text::contains(known, "<lambda");
  });
  return is_callable;
}

bool is_unnamed_class(Dwarf_Die type) {
  return is_class(dwarf_tag(&type)) && dwarf_diename(&type) == nullptr && !is_lambda(type);
}

// A lambda's line tells it from the others of its function.
std::string class_name(Dwarf_Die type) {
  if (is_unnamed_class(type)) return "{unnamed type}";
  if (!is_lambda(type)) return dwarf_diename(&type);
  int line = 0;
  if (dwarf_decl_line(&type, &line) != 0) {
    for_each_child(type, [&](Dwarf_Die& member) {
      if (line == 0) dwarf_decl_line(&member, &line);
    });
  }
  return line != 0 ? "{lambda at line " + std::to_string(line) + "}" : "{lambda}";
}

}  // namespace

bool is_fortran(Dwarf_Die entry) {
  return is_in_any(declaration_of(entry), {DW_LANG_Fortran77, DW_LANG_Fortran90, DW_LANG_Fortran95,
                                           DW_LANG_Fortran03, DW_LANG_Fortran08});
}

std::string_view symbol_of(Dwarf_Die entry) {
  const char* name = linkage_name(entry);
  if (name == nullptr) name = dwarf_diename(&entry);
  return name != nullptr ? name : "";
}

bool may_hold_functions(Dwarf_Die& entry) {
  const int tag = dwarf_tag(&entry);
  if (tag == DW_TAG_subprogram) return dwarf_hasattr(&entry, DW_AT_declaration) == 0;
  return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_lexical_block || is_class(tag);
}

// DWARF has no links upward, but an entry lies after its parent and before the parent's next sibling.
std::optional<Dwarf_Die> DwarfNames::parent_of(Dwarf_Die entry) {
  Dwarf_Die scope;
  if (dwarf_diecu(&entry, &scope, nullptr, nullptr) == nullptr) return std::nullopt;
  for (;;) {
    const auto [known, is_new] = children_.try_emplace(scope.addr);
    std::vector<Dwarf_Die>& children = known->second;
    if (is_new) for_each_child(scope, [&](Dwarf_Die& child) { children.push_back(child); });
    const auto after =
        std::upper_bound(children.begin(), children.end(), entry,
                         [](const Dwarf_Die& a, const Dwarf_Die& b) { return a.addr < b.addr; });
    if (after == children.begin()) return std::nullopt;
    if ((after - 1)->addr == entry.addr) return scope;
    scope = *(after - 1);
  }
}

std::string DwarfNames::scope_prefix(Dwarf_Die entry, int depth) {
  auto parent = depth < max_name_depth ? parent_of(entry) : std::nullopt;
  if (!parent) return "";
  const int tag = dwarf_tag(&*parent);
  if (tag == DW_TAG_subprogram) return function_name(*parent, depth + 1) + "::";
  if (is_class(tag)) return type_name(parent, depth + 1) + "::";
  if (tag == DW_TAG_lexical_block) return scope_prefix(*parent, depth + 1);
  if (tag != DW_TAG_namespace && tag != DW_TAG_module) return "";
  const char* name = dwarf_diename(&*parent);
  return scope_prefix(*parent, depth + 1) + (name != nullptr ? name : "(anonymous namespace)") + "::";
}

// The first typedef beside an unnamed class is its name, as in C's `typedef struct {...} point_t`.
Dwarf_Die DwarfNames::typedef_of(Dwarf_Die type) {
  const std::optional<Dwarf_Die> parent = parent_of(type);
  if (!parent) return type;
  for (Dwarf_Die& sibling : children_[parent->addr]) {
    if (dwarf_tag(&sibling) != DW_TAG_typedef || dwarf_diename(&sibling) == nullptr) continue;
    if (const auto target = follow(sibling, DW_AT_type); target && target->addr == type.addr) return sibling;
  }
  return type;
}

std::string DwarfNames::type_name(std::optional<Dwarf_Die> type, int depth) {
  if (!type) return "void";
  if (depth >= max_name_depth) return "?";
  const int tag = dwarf_tag(&*type);
  if (is_class(tag)) {
    const Dwarf_Die named = is_unnamed_class(*type) ? typedef_of(*type) : *type;
    return scope_prefix(declaration_of(named), depth + 1) + class_name(named);
  }
  if (const char* name = dwarf_diename(&*type); name != nullptr && tag != DW_TAG_typedef)
    return base_type_name(name);
  std::string inner = type_name(follow(*type, DW_AT_type), depth + 1);
  switch (tag) {
    case DW_TAG_pointer_type:
      return inner + "*";
    case DW_TAG_reference_type:
      return inner + "&";
    case DW_TAG_rvalue_reference_type:
      return inner + "&&";
    case DW_TAG_const_type:
      return inner + " const";
    case DW_TAG_volatile_type:
      return inner + " volatile";
    case DW_TAG_array_type:
      return inner + " []";
    case DW_TAG_subroutine_type:
      return inner + " " + parameters(*type, depth + 1);
    default:
      return inner;
  }
}

std::string DwarfNames::parameters(Dwarf_Die function, int depth) {
  std::vector<std::string> types;
  bool is_const_member = false;
  const auto add = [&](Dwarf_Die& parameter) {
    if (dwarf_tag(&parameter) != DW_TAG_formal_parameter) return;
    auto type = follow(parameter, DW_AT_type);
    if (type && dwarf_tag(&*type) == DW_TAG_const_type)
      type = follow(*type, DW_AT_type);  // no part of a signature
    if (dwarf_hasattr(&parameter, DW_AT_artificial) == 0) {
      types.push_back(type_name(type, depth + 1));
    } else if (auto object = type ? follow(*type, DW_AT_type) : std::nullopt) {
      is_const_member |= dwarf_tag(&*object) == DW_TAG_const_type;
    }
  };
  for_each_child(function, [&](Dwarf_Die& child) {
    add(child);
    if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack) for_each_child(child, add);
  });
  return "(" + text::join(types, ", ") + (is_const_member ? ") const" : ")");
}

std::string DwarfNames::function_name(Dwarf_Die entry, int depth) {
  if (const char* mangled = linkage_name(entry); mangled != nullptr && !is_fortran(entry))
    return demangle(mangled);
  const char* name = dwarf_diename(&entry);
  if (name == nullptr) return "[unnamed]";
  Dwarf_Die declaration = declaration_of(entry);
  if (is_in_any(declaration, {DW_LANG_C89, DW_LANG_C, DW_LANG_C99, DW_LANG_C11, DW_LANG_Go})) return name;
  const std::string scope = scope_prefix(declaration, depth + 1);
  if (is_fortran(declaration) || is_in_any(declaration, {DW_LANG_Rust})) return scope + name;
  const bool has_c_linkage = scope.empty() && dwarf_hasattr(&declaration, DW_AT_external) != 0;
  return has_c_linkage ? name : scope + name + parameters(declaration, depth + 1);
}

}  // namespace joules::symbols
