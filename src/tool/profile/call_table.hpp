// The functions, stacks and source lines that a profile's samples refer to by number. It only ever grows.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profile/trie.hpp"
#include "text/cpp_name.hpp"

namespace joules::profile {

/// Of the frames in a stack that is read from a file, inlined ones included.
inline constexpr std::size_t max_stack_depth = 16'384;

/// The frame, or the thread, of time that no sample saw.
inline constexpr const char* unsampled_name = "[unsampled]";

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
  /// A constructor, destructor or assignment that the compiler wrote. Its lines are those of its class.
  bool is_implicit = false;
  /// A row of another tool's own `app`, whose callees are not known. `all` does not have it.
  bool is_only_in_app = false;

  std::uint32_t local_file() const { return is_local ? definition.file : 0; }
};

/// Where a sample was taken.
struct Site {
  /// A node of CallTable::stacks.
  std::uint32_t stack = 0;
  SourceLine line;
  /// The line in the innermost frame of the application.
  SourceLine application_line;
  /// A node of CallTable::call_lines. The root if they were not recorded.
  std::uint32_t callers = 0;

  auto operator<=>(const Site&) const = default;
};

class CallTable {
 public:
  /// Each returns the number of an equal entry, or a new one. Name, module and local file make a function.
  std::uint32_t add_path(std::string_view path);
  std::uint32_t add_function(Function function);
  /// A function of its own that equals one before it, until it is renamed.
  std::uint32_t add_placeholder(const Function& function);
  std::uint32_t add_frame(std::uint32_t caller_stack, std::uint32_t function, bool is_inlined) {
    return stacks_.child(caller_stack, 2 * function + (is_inlined ? 1 : 0));
  }
  std::uint32_t add_call_line(std::uint32_t outer_call_lines, SourceLine line);
  std::uint32_t add_site(const Site& site);
  /// The site of a function that has no caller.
  std::uint32_t add_lone_site(Function function) {
    return add_site({add_frame(Trie::root, add_function(std::move(function)), false)});
  }
  /// For names that were found late. Every function keeps its number, also if it now equals another.
  void rename(const std::map<std::uint32_t, Function>& functions);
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
  /// A node holds the line on which each of a site's outer frames calls the next: its own is the innermost.
  const Trie& call_lines() const { return call_lines_; }
  SourceLine call_line_of(std::uint32_t node) const { return lines_[call_lines_.key(node)]; }
  /// Gives `visit` each frame's function and line, from the leaf outward, for as long as it returns true.
  template <typename Visit>
  void for_each_frame(const Site& site, Visit visit) const {
    bool is_below_application = true;
    SourceLine line = site.line;
    for (std::uint32_t stack = site.stack, callers = site.callers; stack != Trie::root;
         stack = stacks_.parent(stack), callers = call_lines_.parent(callers)) {
      const std::uint32_t function = function_of(stack);
      if (functions_[function].is_application && std::exchange(is_below_application, false))
        line = line.line != 0 ? line : site.application_line;
      if (!visit(function, line)) return;
      line = call_line_of(callers);
    }
  }
  bool is_in_kernel(std::uint32_t function) const {
    return paths_[functions_[function].module] == text::kernel_name;
  }

  /// Whether the name is that of several rows, because some are local to a file.
  bool is_ambiguous(const std::string& name) const;
  /// The name, and for a local function whose name is ambiguous its file: "helper [a.c]".
  std::string label_of(std::uint32_t function, bool with_file = false) const;
  /// The first function of the same name and local file, in whose row views show both.
  std::uint32_t namesake_of(std::uint32_t function) const { return namesakes_[function]; }

  /// The power fit's unit: a stack without the inlined frames at its end. Numbered from 0.
  std::uint32_t fit_path_of(std::uint32_t site) const { return fit_path_of_site_[site]; }
  /// All of the kernel's functions have one leaf, since they are more like each other than like the program.
  /// So have functions that are equal.
  std::vector<std::uint32_t> leaf_of_fit_path() const;

 private:
  std::uint32_t add_copy(std::uint32_t original, const Function& function);

  struct SiteHash {
    std::size_t operator()(const Site& site) const noexcept {
      return site.stack * std::size_t{1'000'003} + site.line.line * std::size_t{1009} +
             site.application_line.line + site.callers * std::size_t{2'654'435'761};
    }
  };

  std::vector<std::string> paths_ = {""};
  std::vector<Function> functions_;
  std::vector<Site> sites_;
  Trie stacks_;
  Trie call_lines_;
  std::vector<SourceLine> lines_ = {{}};
  std::map<SourceLine, std::uint32_t> line_numbers_ = {{{}, 0}};
  std::vector<std::uint32_t> namesakes_;
  /// For each function, the first that is equal to it.
  std::vector<std::uint32_t> originals_;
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
