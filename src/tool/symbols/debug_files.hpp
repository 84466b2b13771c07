// Where a stripped file's symbols may be. Each function returns null if they are not, or are of another
// build.
#pragma once

#include "symbols/elf_file.hpp"

namespace joules::symbols {

/// Looks by build id, and else by debug link.
std::unique_ptr<ElfFile> find_debug_file(const ElfFile& stripped, const std::string& path,
                                         const std::vector<std::string>& debug_folders);
/// MiniDebugInfo: the symbols that the file holds in compressed form.
std::unique_ptr<ElfFile> unpack_mini_debug_info(const ElfFile& stripped);
/// Has libdw ask the servers of DEBUGINFOD_URLS, which can take minutes.
std::unique_ptr<ElfFile> download_debug_file(const ElfFile& stripped);

}  // namespace joules::symbols
