#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "os/file.hpp"

namespace joules::symbols {

class ElfFile {
 public:
  /// Null unless it is an ELF file that can be read.
  static std::unique_ptr<ElfFile> open(const std::string& path);
  /// The kernel's vDSO, which is the same in every 64-bit process.
  static std::unique_ptr<ElfFile> open_vdso();
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  Elf* handle() const { return elf_; }
  /// Null without debug information. Decompresses it, which can take long.
  Dwarf* load_dwarf();
  /// The content stays in memory. After this, load_dwarf() finds no split DWARF beside it.
  void close_descriptor();

  /// A program rather than a library.
  bool is_executable() const;
  bool has_interpreter() const;
  std::uint64_t entry_point() const;
  std::optional<std::uint64_t> address_of_offset(std::uint64_t file_offset) const;
  std::optional<std::uint64_t> word_at(std::uint64_t file_offset) const;

  Elf_Scn* find_section(std::string_view name) const;
  std::string_view section_name_at(std::uint64_t address) const;
  /// The build id in hexadecimal; empty if the file has none.
  std::string build_id() const;

 private:
  ElfFile(os::File file, bool copy, std::vector<char> image);
  std::string_view name_of(const GElf_Shdr& section) const;

  os::File file_;
  std::vector<char> image_;
  Elf* elf_ = nullptr;
  Dwarf* dwarf_ = nullptr;
  std::vector<GElf_Phdr> segments_;
};

/// Finds a stripped file's symbols by build id, else by debug link. A file of another build is refused.
std::unique_ptr<ElfFile> find_debug_file(const ElfFile& stripped, const std::string& path,
                                         const std::vector<std::string>& debug_folders);

}  // namespace joules::symbols
