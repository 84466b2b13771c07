#include "symbols/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "symbols/bytes.hpp"
#include "text/strings.hpp"

namespace joules::symbols {
namespace {

// A larger file is mostly code, data and debug information, of which little is ever read.
constexpr std::uint64_t largest_copy_bytes = 16 << 20;
// What stays in a program whose debug information is split off is about 50 bytes for each unit.
constexpr std::uint64_t largest_skeleton_bytes = 256 << 10;

// Package managers replace their files by renaming, which a mapping survives.
bool may_be_overwritten(std::string_view path) {
  return !text::contains(path, "/usr/lib") && !text::contains(path, "/usr/bin/");
}

bool is_table(const GElf_Shdr& section, std::string_view name) {
  return section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM || section.sh_type == SHT_STRTAB ||
         section.sh_type == SHT_DYNAMIC || section.sh_type == SHT_NOTE || name == ".gnu_debugdata" ||
         name.starts_with(".eh_frame") || name == ".gnu_debuglink";
}

std::span<const char> content_of(Elf* elf) {
  std::size_t size = 0;
  const char* bytes = elf_rawfile(elf, &size);
  return {bytes, bytes != nullptr ? size : 0};
}

}  // namespace

ElfFile::ElfFile(os::File file, std::string name, std::vector<char> image)
    : file_(std::move(file)), name_(std::move(name)), status_(file_.status()), image_(std::move(image)) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  const bool needs_copy = may_be_overwritten(name_);
  is_copy_ = !file_ ||
             (needs_copy && status_.size_bytes <= largest_copy_bytes && allowance_.take(status_.size_bytes));
  elf_ = file_ ? elf_begin(file_.descriptor(), is_copy_ ? ELF_C_READ : ELF_C_READ_MMAP, nullptr)
               : elf_memory(image_.data(), image_.size());
  if (elf_kind(elf_) != ELF_K_ELF || content_of(elf_).empty()) return;
  has_own_tables_ = is_copy_ || (needs_copy && copy_tables());
  std::size_t count = 0;
  if (elf_getphdrnum(elf_, &count) != 0) return;
  for (int index = 0; index < static_cast<int>(count); ++index) {
    if (GElf_Phdr segment; gelf_getphdr(elf_, index, &segment) != nullptr) segments_.push_back(segment);
  }
}

bool ElfFile::copy_tables() {
  const std::span<const char> whole = content_of(elf_);
  GElf_Ehdr header;
  std::size_t count = 0;
  if (gelf_getehdr(elf_, &header) == nullptr || elf_getshdrnum(elf_, &count) != 0) return false;
  const auto part = [&](std::uint64_t offset, std::uint64_t size) {
    const auto rest = whole.subspan(std::min<std::uint64_t>(offset, whole.size()));
    return rest.first(std::min<std::uint64_t>(size, rest.size()));
  };
  std::vector tables = {part(0, header.e_phoff + std::uint64_t{header.e_phnum} * header.e_phentsize),
                        part(header.e_shoff, count * header.e_shentsize)};
  for (Elf_Scn* each = nullptr; (each = elf_nextscn(elf_, each)) != nullptr;) {
    if (GElf_Shdr section; gelf_getshdr(each, &section) != nullptr && section.sh_type != SHT_NOBITS &&
                           is_table(section, name_of(section)))
      tables.push_back(part(section.sh_offset, section.sh_size));
  }
  std::uint64_t bytes = 0;
  for (const std::span<const char> table : tables) bytes += table.size();
  // Where libelf could not map the file, it has read all of it to the heap.
  if (reinterpret_cast<std::uintptr_t>(whole.data()) % ::getpagesize() != 0 || !allowance_.take(bytes))
    return false;
  return std::all_of(tables.begin(), tables.end(), [&](std::span<const char> table) {
    return table.empty() || detach_pages(file_, whole, table);
  });
}

bool ElfFile::is_overwritten() const {
  const auto now = is_copy_ ? std::nullopt : os::status(name_);
  return now && now->inode == status_.inode &&
         (now->modified_unix_ns != status_.modified_unix_ns || now->size_bytes != status_.size_bytes);
}

void ElfFile::drop_pages() const {
  const std::span<const char> whole = content_of(elf_);
  const auto page_bytes = static_cast<std::uint64_t>(::getpagesize());
  if (is_copy_ || reinterpret_cast<std::uintptr_t>(whole.data()) % page_bytes != 0) return;
  for (const auto& [offset, size] : debug_sections_) {
    // Only whole pages, since the copy of a table may share one with the section.
    const std::uint64_t begin = (offset + page_bytes - 1) / page_bytes * page_bytes;
    const std::uint64_t end = std::min<std::uint64_t>(offset + size, whole.size()) / page_bytes * page_bytes;
    if (begin < end) ::madvise(const_cast<char*>(whole.data()) + begin, end - begin, MADV_DONTNEED);
  }
}

ElfFile::~ElfFile() {
  dwarf_end(dwarf_);
  elf_end(elf_);
}

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path, const std::string& name) {
  // A mapping may be of a device, which an open could disturb; devices and pipes have no size.
  if (const auto status = os::status(path); !status || status->size_bytes == 0) return nullptr;
  os::File file = os::File::open(path);
  if (!file) return nullptr;
  const CutFileGuard guard;
  std::unique_ptr<ElfFile> elf(new ElfFile(std::move(file), name, {}));
  return !elf->segments_.empty() && !guard.has_read_zeros() ? std::move(elf) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::open_vdso() {
  const auto* header =
      reinterpret_cast<const Elf64_Ehdr*>(::getauxval(AT_SYSINFO_EHDR));  // NOLINT(performance-no-int-to-ptr)
  if (header == nullptr) return nullptr;
  const auto* begin = reinterpret_cast<const char*>(header);
  const std::size_t size = header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize;
  return from_image({begin, begin + size});
}

std::unique_ptr<ElfFile> ElfFile::from_image(std::vector<char> image) {
  return std::unique_ptr<ElfFile>(new ElfFile({}, "", std::move(image)));
}

Dwarf* ElfFile::load_dwarf() {
  if (dwarf_ != nullptr) return dwarf_;
  for (Elf_Scn* each = nullptr; (each = elf_nextscn(elf_, each)) != nullptr;) {
    if (GElf_Shdr section; gelf_getshdr(each, &section) != nullptr && name_of(section).starts_with(".debug_"))
      debug_sections_.emplace_back(section.sh_offset, section.sh_size);
  }
  dwarf_ = dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
  return dwarf_;
}

void ElfFile::close_descriptor() {
  if (!file_) return;
  // libdw learns the folder of split DWARF from the descriptor, and only decompressing takes it long.
  const CutFileGuard guard;
  if (GElf_Shdr info; gelf_getshdr(find_section(".debug_info"), &info) != nullptr &&
                      ((info.sh_flags & SHF_COMPRESSED) == 0 || info.sh_size <= largest_skeleton_bytes))
    load_dwarf();
  elf_cntl(elf_, ELF_C_FDDONE);
  file_ = {};
}

bool ElfFile::has_interpreter() const {
  return std::any_of(segments_.begin(), segments_.end(),
                     [](const GElf_Phdr& segment) { return segment.p_type == PT_INTERP; });
}

bool ElfFile::is_executable() const {
  if (GElf_Ehdr header; gelf_getehdr(elf_, &header) != nullptr && header.e_type == ET_EXEC) return true;
  Elf_Data* dynamic = elf_getdata(find_section(".dynamic"), nullptr);
  bool has_soname = false;
  GElf_Dyn entry;
  for (int index = 0; gelf_getdyn(dynamic, index, &entry) != nullptr; ++index) {
    if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE) != 0) return true;
    has_soname |= entry.d_tag == DT_SONAME;
  }
  return has_interpreter() && !has_soname;
}

std::uint64_t ElfFile::entry_point() const {
  GElf_Ehdr header;
  return gelf_getehdr(elf_, &header) != nullptr ? header.e_entry : 0;
}

std::optional<std::uint64_t> ElfFile::address_of_offset(std::uint64_t file_offset) const {
  for (const GElf_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD && file_offset - segment.p_offset < segment.p_filesz)
      return file_offset - segment.p_offset + segment.p_vaddr;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> ElfFile::word_at(std::uint64_t file_offset) const {
  const std::span<const char> bytes = content_of(elf_);
  std::uint64_t word = 0;
  if (bytes.size() < sizeof word || file_offset > bytes.size() - sizeof word) return std::nullopt;
  std::memcpy(&word, &bytes[file_offset], sizeof word);
  return word;
}

std::string_view ElfFile::file_bytes(std::uint64_t offset, std::uint64_t size) const {
  const std::span<const char> whole = content_of(elf_);
  return bytes_from({whole.data(), whole.size()}, offset).substr(0, size);
}

std::string_view ElfFile::bytes_at(std::uint64_t address) const {
  for (const GElf_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
      return bytes_from(file_bytes(segment.p_offset, segment.p_filesz), address - segment.p_vaddr);
  }
  return {};
}

std::string_view ElfFile::section_bytes(std::string_view name) const {
  GElf_Shdr header;
  return gelf_getshdr(find_section(name), &header) != nullptr ? file_bytes(header.sh_offset, header.sh_size)
                                                              : "";
}

std::string_view ElfFile::name_of(const GElf_Shdr& section) const {
  std::size_t names = 0;
  const char* name =
      elf_getshdrstrndx(elf_, &names) == 0 ? elf_strptr(elf_, names, section.sh_name) : nullptr;
  return name != nullptr ? name : "";
}

Elf_Scn* ElfFile::find_section(std::string_view name) const {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) != nullptr && header.sh_type != SHT_NOBITS && name_of(header) == name)
      return section;
  }
  return nullptr;
}

std::string_view ElfFile::section_name_at(std::uint64_t address) const {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || (header.sh_flags & SHF_EXECINSTR) == 0) continue;
    if (address - header.sh_addr < header.sh_size) return name_of(header);
  }
  return {};
}

std::string ElfFile::build_id() const {
  constexpr std::string_view digits = "0123456789abcdef";
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &bytes);
  std::string hex;
  for (const unsigned char byte :
       std::span(static_cast<const unsigned char*>(bytes), std::max<ssize_t>(size, 0))) {
    hex += {digits[byte >> 4U], digits[byte & 0xFU]};
  }
  return hex;
}

}  // namespace joules::symbols
