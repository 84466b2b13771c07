#include "symbols/debug_files.hpp"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <lzma.h>
#include <zlib.h>

#include <cerrno>
#include <cstdlib>

namespace joules::symbols {
namespace {

constexpr std::size_t largest_mini_debug_info_bytes = 256 << 20;

bool has_checksum(const ElfFile& file, GElf_Word wanted) {
  std::size_t size = 0;
  const char* bytes = elf_rawfile(file.handle(), &size);
  return bytes != nullptr && ::crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size) == wanted;
}

}  // namespace

std::unique_ptr<ElfFile> find_debug_file(const ElfFile& stripped, const std::string& path,
                                         const std::vector<std::string>& debug_folders) {
  const std::string id = stripped.build_id();
  std::vector<std::string> candidates;
  for (const std::string& folder : debug_folders) {
    if (id.size() <= 2) break;
    // The second is the layout of debuginfod's cache.
    candidates.insert(candidates.end(),
                      {folder + "/.build-id/" + id.substr(0, 2) + "/" + id.substr(2) + ".debug",
                       folder + "/" + id + "/debuginfo"});
  }
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(stripped.handle(), &checksum)) {
    const std::string beside = path.substr(0, path.rfind('/') + 1);
    candidates.insert(candidates.end(), {beside + link, beside + ".debug/" + link});
    for (const std::string& folder : debug_folders)
      candidates.insert(candidates.end(), {folder + beside + link, folder + "/" + link});
  }
  for (const std::string& candidate : candidates) {
    auto file = candidate != path ? ElfFile::open(candidate, candidate) : nullptr;
    if (file && (id.empty() ? has_checksum(*file, checksum) : file->build_id() == id)) return file;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> unpack_mini_debug_info(const ElfFile& stripped) {
  const Elf_Data* packed = elf_rawdata(stripped.find_section(".gnu_debugdata"), nullptr);
  if (packed == nullptr || packed->d_size == 0) return nullptr;
  for (std::vector<char> image; image.size() < largest_mini_debug_info_bytes;) {
    image.resize(std::max(4 * image.size(), 16 * packed->d_size));
    std::uint64_t memory_limit_bytes = largest_mini_debug_info_bytes;
    std::size_t read_bytes = 0;
    std::size_t written_bytes = 0;
    const lzma_ret result = ::lzma_stream_buffer_decode(
        &memory_limit_bytes, 0, nullptr, static_cast<const std::uint8_t*>(packed->d_buf), &read_bytes,
        packed->d_size, reinterpret_cast<std::uint8_t*>(image.data()), &written_bytes, image.size());
    if (result == LZMA_BUF_ERROR) continue;
    if (result != LZMA_OK) break;
    return ElfFile::from_image({image.data(), image.data() + written_bytes});
  }
  return nullptr;
}

std::unique_ptr<ElfFile> download_debug_file(const ElfFile& stripped) {
  const void* id = nullptr;
  const ssize_t id_bytes = dwelf_elf_gnu_build_id(stripped.handle(), &id);
  // libdw gets no folder and no file name to search. It would take the stripped file for its own debug file.
  std::string no_folder;
  char* search_path = no_folder.data();
  const Dwfl_Callbacks callbacks{.debuginfo_path = &search_path};
  const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session(dwfl_begin(&callbacks), dwfl_end);
  Dwfl_Module* module = session && id_bytes > 0 ? dwfl_report_module(session.get(), "", 0, 1) : nullptr;
  if (module == nullptr ||
      dwfl_module_report_build_id(module, static_cast<const unsigned char*>(id), id_bytes, 0) != 0)
    return nullptr;
  char* found_path = nullptr;
  errno = 0;  // or libdw takes its search of no folder for one that failed
  const os::File file(
      dwfl_standard_find_debuginfo(module, nullptr, nullptr, 0, nullptr, nullptr, 0, &found_path));
  std::free(found_path);
  auto debug_file = file ? ElfFile::open("/proc/self/fd/" + std::to_string(file.descriptor()), "") : nullptr;
  return debug_file && debug_file->build_id() == stripped.build_id() ? std::move(debug_file) : nullptr;
}

}  // namespace joules::symbols
