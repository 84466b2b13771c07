#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "symbols/debug_info.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/location.hpp"
#include "symbols/symbols.hpp"
#include "unwind/frame_rule.hpp"

namespace joules::unwind {

struct CodePoint {
  symbols::Location location;
  /// Nothing if the code has no unwind table.
  std::optional<FrameRule> rule;
  bool is_outermost = false;
};

/// A program or library, read when a stack first passes through it.
class Module {
 public:
  /// `paths` are tried in order. `debug_folders` must outlive this.
  Module(std::string name, std::vector<std::string> paths, const std::vector<std::string>& debug_folders);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  /// Now rather than at the first sample.
  void open();
  const CodePoint& at(std::uint64_t file_offset);

 private:
  void load();
  std::optional<FrameRule> find_rule(std::uint64_t address, std::uint64_t file_offset);
  CodePoint resolve(std::uint64_t file_offset);
  const symbols::Function* physical_function(std::uint64_t address, const symbols::SourceFrame* source);
  const symbols::Function* intern(std::string name, const symbols::SourceFrame* source,
                                  const char* symbols_file = nullptr);

  std::string name_;
  std::vector<std::string> paths_;
  const std::vector<std::string>& debug_folders_;
  std::unique_ptr<symbols::ElfFile> file_;
  std::unique_ptr<symbols::ElfFile> debug_file_;
  Dwarf* dwarf_ = nullptr;
  Dwarf_CFI* unwind_table_ = nullptr;
  std::optional<symbols::Symbols> symbols_;
  std::optional<symbols::DebugInfo> debug_info_;
  bool is_loaded_ = false;
  bool is_executable_ = false;
  std::unordered_map<std::uint64_t, CodePoint> points_;
  /// The key is a function's name, and the file that it is local to.
  std::map<std::pair<std::string, std::string_view>, symbols::Function> functions_;
  /// By the symbol or the inlined call's entry, to spare demangling.
  std::unordered_map<const void*, const symbols::Function*> known_;
};

}  // namespace joules::unwind
