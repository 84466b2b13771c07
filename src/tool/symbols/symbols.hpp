#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "symbols/elf_file.hpp"

namespace joules::symbols {

struct Symbol {
  std::uint64_t begin;
  std::uint32_t size;
  /// Lower for the better of several names for one address.
  std::uint32_t rank;
  /// The name is mangled.
  const char* name;
  /// The source file, if the symbol is local.
  const char* file;
  /// It is weak, or only in the dynamic table, as a C function's second name is.
  bool may_be_alias;
};

/// A sorted index of functions: libdw's own search is linear.
class Symbols {
 public:
  struct Range {
    std::uint64_t begin;
    std::uint32_t size;
  };

  /// The files must outlive this. `debug_file` may be null.
  Symbols(const ElfFile& file, const ElfFile* debug_file);

  /// The function that holds the address, or null.
  const Symbol* find(std::uint64_t address) const;
  /// Its true name. If the linker or the compiler folded other functions into it, the name says so.
  std::string name_of(const Symbol& symbol) const;
  /// The source file that this function is local to, or null. For a program without debug information.
  const char* local_file_of(const Symbol& symbol) const;
  /// That of the function which holds the address. One without a symbol is found by its unwind table.
  Range find_range(std::uint64_t address);

 private:
  void add_table(const ElfFile& file, std::string_view section_name);
  std::vector<Range> read_unwind_ranges() const;

  const ElfFile& file_;
  std::vector<Symbol> symbols_;
  /// The names of an address besides its best, where they may be other functions'.
  std::vector<Symbol> other_names_;
  std::optional<std::vector<Range>> unwind_ranges_;
};

}  // namespace joules::symbols
