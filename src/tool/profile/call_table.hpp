// The functions, stacks and source lines that a profile's samples refer to by number. It only ever grows.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/trie.hpp"

namespace joules::profile {

/// Of the frames in a stack that is read from a file, inlined ones included.
inline constexpr std::size_t max_stack_depth = 16'384;

/// The file and the line are both 0 if they are unknown.
struct SourceLine {
  /// An index into CallTable::paths.
  std::uint32_t file = 0;
  std::uint32_t line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

struct Function {
  std::string name;
  /// An index into CallTable::paths.
  std::uint32_t module = 0;
  SourceLine definition;
  /// What `app` holds when no filter is given.
  bool is_application = false;
  /// `static`, or in an anonymous namespace, so that another file may have one of the same name.
  bool is_local = false;

  std::uint32_t local_file() const { return is_local ? definition.file : 0; }
};

/// Where a sample was taken.
struct Site {
  /// A node of CallTable::stacks.
  std::uint32_t stack = 0;
  SourceLine line;
  /// The line in the innermost frame of the application.
  SourceLine application_line;

  auto operator<=>(const Site&) const = default;
};

class CallTable {
 public:
  /// Each returns the number of an equal entry, or a new one. Name, module and local file make a function.
  std::uint32_t add_path(std::string_view path);
  std::uint32_t add_function(Function function);
  std::uint32_t add_frame(std::uint32_t caller_stack, std::uint32_t function, bool is_inlined) {
    return stacks_.child(caller_stack, 2 * function + (is_inlined ? 1 : 0));
  }
  std::uint32_t add_site(const Site& site);
  /// Returns the number here of each of the other table's sites.
  std::vector<std::uint32_t> add_all(const CallTable& other);

  /// The paths of source files and modules. Entry 0 is empty.
  const std::vector<std::string>& paths() const { return paths_; }
  const std::vector<Function>& functions() const { return functions_; }
  const std::vector<Site>& sites() const { return sites_; }
  /// A node is a stack: its own frame below those of its parent.
  const Trie& stacks() const { return stacks_; }
  std::uint32_t function_of(std::uint32_t stack) const { return stacks_.key(stack) / 2; }
  bool is_inlined(std::uint32_t stack) const { return stacks_.key(stack) % 2 == 1; }
  /// Whether the name is that of several rows, because some are local to a file.
  bool is_ambiguous(const std::string& name) const;
  /// The name, and for a local function whose name is ambiguous its file: "helper [a.c]".
  std::string label_of(std::uint32_t function, bool with_file = false) const;
  /// The first function of the same name and local file, in whose row views show both.
  std::uint32_t namesake_of(std::uint32_t function) const { return namesakes_[function]; }

  /// The power fit's unit: a stack without the inlined frames at its end. Numbered from 0.
  std::uint32_t fit_path_of(std::uint32_t site) const { return fit_path_of_site_[site]; }
  const std::vector<std::uint32_t>& leaf_of_fit_path() const { return leaf_of_fit_path_; }

 private:
  struct SiteHash {
    std::size_t operator()(const Site& site) const noexcept {
      return site.stack * std::size_t{1'000'003} + site.line.line * std::size_t{1009} +
             site.application_line.line;
    }
  };

  std::vector<std::string> paths_ = {""};
  std::vector<Function> functions_;
  std::vector<Site> sites_;
  Trie stacks_;
  std::vector<std::uint32_t> namesakes_;
  std::vector<std::uint32_t> fit_path_of_site_;
  std::vector<std::uint32_t> leaf_of_fit_path_;

  std::map<std::string, std::uint32_t, std::less<>> path_numbers_ = {{"", 0}};
  std::unordered_map<std::string, std::uint32_t> first_of_name_;
  /// These two are by the first function of their name, and their local file.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> later_rows_;
  std::map<std::pair<std::uint32_t, std::string>, int> rows_by_base_name_;
  /// The key is the first function of a row, and a module.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> later_namesakes_;
  std::unordered_map<Site, std::uint32_t, SiteHash> site_numbers_;
  std::unordered_map<std::uint32_t, std::uint32_t> fit_path_of_stack_;
};

}  // namespace joules::profile
