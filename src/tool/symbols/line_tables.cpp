#include "symbols/line_tables.hpp"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>

namespace joules::symbols {
namespace {

// About 15 MB.
constexpr std::size_t most_rows_in_reader = 300'000;

// A path is relative to the folder in which the compiler ran, unless a prefix map has hidden that too.
std::string whole_path(Dwarf_Die unit, Dwarf_Files* files, std::size_t number) {
  const char* file = dwarf_filesrc(files, number, nullptr, nullptr);
  if (file == nullptr) return "";
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr_integrate(&unit, DW_AT_comp_dir, &attribute));
  if (*file == '/' || folder == nullptr || *folder != '/') return file;
  return (std::filesystem::path(folder) / file).lexically_normal();
}

}  // namespace

SourcePlace LineTables::place_at(Dwarf_Die unit, std::uint64_t address) {
  const Table& table = table_of(unit);
  const auto after = std::partition_point(table.rows.begin(), table.rows.end(),
                                          [&](const Row& row) { return row.address <= address; });
  if (after == table.rows.begin() || (after - 1)->file >= table.files.size()) return {};
  return {table.files[(after - 1)->file].c_str(), (after - 1)->line};
}

const char* LineTables::file_of(Dwarf_CU* unit, std::uint64_t number) {
  Dwarf_Die entry;
  if (dwarf_cu_die(unit, &entry, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr)
    return nullptr;
  if (dwarf_cu_getdwarf(unit) == dwarf_ && dwarf_tag(&entry) != DW_TAG_type_unit) {
    const Table& table = table_of(entry);
    return number < table.files.size() ? table.files[number].c_str() : nullptr;
  }
  // A unit of types, or one in a split or a shared file, lists files but no lines.
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&entry, &files, nullptr) != 0) return nullptr;
  return other_files_.insert(whole_path(entry, files, number)).first->c_str();
}

const LineTables::Table& LineTables::table_of(Dwarf_Die unit) {
  const auto [table, is_new] = tables_.try_emplace(dwarf_dieoffset(&unit));
  if (!is_new) return table->second;
  if (!reader_ || rows_in_reader_ > most_rows_in_reader) {
    reader_.reset(dwarf_begin_elf(dwarf_getelf(dwarf_), DWARF_C_READ, nullptr));
    rows_in_reader_ = 0;
  }
  if (dwarf_offdie(reader_.get(), table->first, &unit) != nullptr) read(unit, table->second);
  return table->second;
}

void LineTables::read(Dwarf_Die unit, Table& table) {
  Dwarf_Files* files = nullptr;
  Dwarf_Lines* lines = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrcfiles(&unit, &files, &count) != 0) return;
  for (std::size_t index = 0; index < count; ++index) table.files.push_back(whole_path(unit, files, index));
  if (dwarf_getsrclines(&unit, &lines, &count) != 0) return;
  rows_in_reader_ += count;
  for (std::size_t index = 0; index < count; ++index) {
    Dwarf_Line* line = dwarf_onesrcline(lines, index);
    Row row{};
    bool is_end = false;
    std::size_t file = 0;
    dwarf_lineaddr(line, &row.address);
    dwarf_lineno(line, &row.line);
    dwarf_lineendsequence(line, &is_end);
    row.file =
        is_end || dwarf_line_file(line, &files, &file) != 0 ? UINT32_MAX : static_cast<std::uint32_t>(file);
    // Of several rows for one address, the last holds.
    if (!table.rows.empty() && table.rows.back().address == row.address) table.rows.pop_back();
    if (table.rows.empty() || table.rows.back().file != row.file || table.rows.back().line != row.line)
      table.rows.push_back(row);
  }
  table.rows.shrink_to_fit();
}

}  // namespace joules::symbols
