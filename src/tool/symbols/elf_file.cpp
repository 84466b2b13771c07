#include "symbols/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <sys/auxv.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "text/strings.hpp"

namespace joules::symbols {
namespace {

// A mapped file that `cp` overwrites would give garbage or SIGBUS. Package managers rename theirs instead.
bool is_worth_copying(std::string_view path, std::uint64_t size_bytes) {
  static std::uint64_t allowance_bytes = 64 << 20;
  if (text::contains(path, "/usr/lib") || text::contains(path, "/usr/bin/") ||
      size_bytes > allowance_bytes / 2)
    return false;
  allowance_bytes -= size_bytes;
  return true;
}

bool has_checksum(const ElfFile& file, GElf_Word wanted) {
  std::size_t size = 0;
  const char* bytes = elf_rawfile(file.handle(), &size);
  return bytes != nullptr && ::crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size) == wanted;
}

}  // namespace

ElfFile::ElfFile(os::File file, bool copy, std::vector<char> image)
    : file_(std::move(file)), image_(std::move(image)) {
  elf_version(EV_CURRENT);
  elf_ = file_ ? elf_begin(file_.descriptor(), copy ? ELF_C_READ : ELF_C_READ_MMAP, nullptr)
               : elf_memory(image_.data(), image_.size());
  if (copy) elf_rawfile(elf_, nullptr);
  std::size_t count = 0;
  if (elf_getphdrnum(elf_, &count) != 0) return;
  for (int index = 0; index < static_cast<int>(count); ++index) {
    if (GElf_Phdr segment; gelf_getphdr(elf_, index, &segment) != nullptr) segments_.push_back(segment);
  }
}

ElfFile::~ElfFile() {
  dwarf_end(dwarf_);
  elf_end(elf_);
}

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  // A mapping may be of a device, which an open could disturb; devices and pipes have no size.
  if (const auto status = os::status(path); !status || status->size_bytes == 0) return nullptr;
  os::File file = os::File::open(path);
  if (!file) return nullptr;
  const bool copy = is_worth_copying(path, file.status().size_bytes);
  std::unique_ptr<ElfFile> elf(new ElfFile(std::move(file), copy, {}));
  return elf_kind(elf->elf_) == ELF_K_ELF ? std::move(elf) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::open_vdso() {
  const auto* header =
      reinterpret_cast<const Elf64_Ehdr*>(::getauxval(AT_SYSINFO_EHDR));  // NOLINT(performance-no-int-to-ptr)
  if (header == nullptr) return nullptr;
  const auto* begin = reinterpret_cast<const char*>(header);
  const std::size_t size = header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize;
  return std::unique_ptr<ElfFile>(new ElfFile({}, false, {begin, begin + size}));
}

Dwarf* ElfFile::load_dwarf() {
  if (dwarf_ == nullptr) dwarf_ = dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
  return dwarf_;
}

void ElfFile::close_descriptor() {
  if (file_ && elf_cntl(elf_, ELF_C_FDREAD) == 0) file_ = {};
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
  std::size_t size = 0;
  const char* bytes = elf_rawfile(elf_, &size);
  std::uint64_t word = 0;
  if (bytes == nullptr || size < sizeof word || file_offset > size - sizeof word) return std::nullopt;
  std::memcpy(&word, bytes + file_offset, sizeof word);
  return word;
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

std::unique_ptr<ElfFile> find_debug_file(const ElfFile& stripped, const std::string& path,
                                         const std::vector<std::string>& debug_folders) {
  const std::string id = stripped.build_id();
  std::vector<std::string> candidates;
  for (const std::string& folder : debug_folders) {
    if (id.size() > 2)
      candidates.push_back(folder + "/.build-id/" + id.substr(0, 2) + "/" + id.substr(2) + ".debug");
  }
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(stripped.handle(), &checksum)) {
    const std::string beside = path.substr(0, path.rfind('/') + 1);
    candidates.insert(candidates.end(), {beside + link, beside + ".debug/" + link});
    for (const std::string& folder : debug_folders)
      candidates.insert(candidates.end(), {folder + beside + link, folder + "/" + link});
  }
  for (const std::string& candidate : candidates) {
    auto file = candidate != path ? ElfFile::open(candidate) : nullptr;
    if (file && (id.empty() ? has_checksum(*file, checksum) : file->build_id() == id)) return file;
  }
  return nullptr;
}

}  // namespace joules::symbols
