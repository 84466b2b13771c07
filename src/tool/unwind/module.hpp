#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "symbols/debug_info.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/go_table.hpp"
#include "symbols/location.hpp"
#include "symbols/symbols.hpp"
#include "unwind/point_table.hpp"

namespace joules::unwind {

/// A program or library. Only find() and what is constant may be called from several threads.
class Module : public std::enable_shared_from_this<Module> {
 public:
  /// Without a file, all of it is one function. See symbols::is_users_library() for the last argument.
  Module(std::string name, std::unique_ptr<symbols::ElfFile> file, bool is_users_library = false);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  const std::string& name() const { return name_; }
  bool has_file() const { return file_ != nullptr; }
  /// It is the program of a language's runtime.
  bool is_launcher() const { return is_launcher_; }

  /// Call it when a stack first passes through the module, before at().
  void load(const std::vector<std::string>& debug_folders);
  bool is_loaded() const { return is_loaded_; }

  const CodePoint& at(std::uint64_t file_offset);
  /// Null until at() has been asked for it.
  const CodePoint* find(std::uint64_t file_offset) const { return points_.find(key_of(file_offset)); }
  /// Downloads the debug file, if a function so far had no name.
  std::vector<symbols::LateName> ask_debuginfod();

 private:
  std::uint64_t key_of(std::uint64_t file_offset) const { return file_ ? file_offset : 0; }
  bool forget_overwritten(bool has_read_zeros);
  std::string_view keep(std::string_view path);
  std::optional<FrameRule> find_rule(std::uint64_t address, std::uint64_t file_offset);
  CodePoint resolve(std::uint64_t file_offset);
  CodePoint resolve_go(const symbols::GoCode& code);
  void find_role(std::uint64_t address, CodePoint& point);
  std::string name_of(const symbols::Symbols& table, const symbols::Symbol& symbol) const;
  std::string as_written(const std::string& name) const;
  const symbols::Function* physical_function(std::uint64_t address, const symbols::SourceFrame* source);
  const symbols::Function* named_function(const symbols::Symbol& symbol, const symbols::SourceFrame* source);
  const symbols::Function* intern(std::string name, const symbols::SourceFrame* source,
                                  const char* symbols_file = nullptr, std::string_view symbol = "");
  const symbols::Function* intern(symbols::Function&& function);

  std::string name_;
  std::unique_ptr<symbols::ElfFile> file_;
  std::unique_ptr<symbols::ElfFile> debug_file_;
  std::unique_ptr<symbols::ElfFile> mini_debug_info_;
  Dwarf* dwarf_ = nullptr;
  Dwarf_CFI* unwind_table_ = nullptr;
  std::optional<symbols::Symbols> symbols_;
  std::optional<symbols::DebugInfo> debug_info_;
  std::optional<symbols::GoTable> go_table_;
  symbols::Location spinning_;
  bool is_loaded_ = false;
  bool is_launcher_ = false;
  bool holds_application_ = false;
  bool holds_fortran_ = false;
  bool is_overwritten_ = false;
  std::int64_t checked_ns_ = 0;
  std::int64_t dropped_pages_ns_ = 0;
  PointTable points_;
  /// Copies of the source files' names, which outlive a change of the file.
  std::set<std::string, std::less<>> source_paths_;
  /// The key is a function's name, and the file that it is local to.
  std::map<std::pair<std::string, std::string_view>, symbols::Function> functions_;
  /// By the symbol or the inlined call's entry, to spare demangling.
  std::unordered_map<const void*, const symbols::Function*> known_;
};

}  // namespace joules::unwind
