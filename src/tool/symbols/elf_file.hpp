#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "os/file.hpp"
#include "symbols/file_image.hpp"

namespace joules::symbols {

class ElfFile {
 public:
  /// Null unless it is an ELF file that can be read. `name` is the path by which it could be overwritten.
  static std::unique_ptr<ElfFile> open(const std::string& path, const std::string& name);
  /// The kernel's vDSO, which is the same in every 64-bit process.
  static std::unique_ptr<ElfFile> open_vdso();
  static std::unique_ptr<ElfFile> from_image(std::vector<char> image);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  Elf* handle() const { return elf_; }
  /// Null without debug information. Decompresses it, which can take long.
  Dwarf* load_dwarf();
  /// The content stays within reach. Large compressed DWARF that is loaded after this finds no split DWARF
  /// beside it.
  void close_descriptor();

  /// As of its opening.
  const os::FileStatus& status() const { return status_; }
  /// Whether what is not copied now reads as another file.
  bool is_overwritten() const;
  /// The symbols and the unwind tables are in a copy, if not the debug information.
  bool has_own_tables() const { return has_own_tables_; }
  /// Lets the kernel have back the pages that were read in place. They return when they are read again.
  void drop_pages() const;

  /// A program rather than a library.
  bool is_executable() const;
  bool has_interpreter() const;
  std::uint64_t entry_point() const;
  std::optional<std::uint64_t> address_of_offset(std::uint64_t file_offset) const;
  std::optional<std::uint64_t> word_at(std::uint64_t file_offset) const;
  /// From an address of the program to the end of its segment; none if the file does not hold it.
  std::string_view bytes_at(std::uint64_t address) const;

  std::string_view section_bytes(std::string_view name) const;
  Elf_Scn* find_section(std::string_view name) const;
  std::string_view section_name_at(std::uint64_t address) const;
  /// The build id in hexadecimal; empty if the file has none.
  std::string build_id() const;

 private:
  ElfFile(os::File file, std::string name, std::vector<char> image);
  bool copy_tables();
  std::string_view file_bytes(std::uint64_t offset, std::uint64_t size) const;
  std::string_view name_of(const GElf_Shdr& section) const;

  os::File file_;
  std::string name_;
  os::FileStatus status_;
  CopyAllowance allowance_;
  bool is_copy_ = false;
  bool has_own_tables_ = false;
  /// The offset and the size of each.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> debug_sections_;
  std::vector<char> image_;
  Elf* elf_ = nullptr;
  Dwarf* dwarf_ = nullptr;
  std::vector<GElf_Phdr> segments_;
};

}  // namespace joules::symbols
