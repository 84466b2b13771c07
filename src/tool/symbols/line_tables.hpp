#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace joules::symbols {

struct SourcePlace {
  /// Null and 0 if unknown.
  const char* file = nullptr;
  int line = 0;
};

/// The source lines of each unit that is asked for. libdw keeps its own form of them for good, at ten times
/// the size, so they are read through a second handle that is closed now and then.
class LineTables {
 public:
  explicit LineTables(Dwarf* dwarf) : dwarf_(dwarf) {}

  SourcePlace place_at(Dwarf_Die unit, std::uint64_t address);
  /// The file that a number in an attribute of this unit stands for, or null.
  const char* file_of(Dwarf_CU* unit, std::uint64_t number);

 private:
  struct Row {
    std::uint64_t address;
    /// Past the files' end where a sequence of code ends.
    std::uint32_t file;
    int line;
  };
  struct Table {
    std::vector<std::string> files;
    std::vector<Row> rows;
  };

  const Table& table_of(Dwarf_Die unit);
  void read(Dwarf_Die unit, Table& table);

  Dwarf* dwarf_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> reader_{nullptr, dwarf_end};
  std::size_t rows_in_reader_ = 0;
  std::unordered_map<Dwarf_Off, Table> tables_;
  std::set<std::string> other_files_;
};

}  // namespace joules::symbols
