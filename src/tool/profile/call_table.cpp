#include "profile/call_table.hpp"

#include "text/strings.hpp"

namespace joules::profile {

std::uint32_t CallTable::add_path(std::string_view path) {
  if (const auto known = path_numbers_.find(path); known != path_numbers_.end()) return known->second;
  paths_.emplace_back(path);
  return path_numbers_[paths_.back()] = static_cast<std::uint32_t>(paths_.size() - 1);
}

std::uint32_t CallTable::add_function(Function function) {
  const auto next = static_cast<std::uint32_t>(functions_.size());
  const std::uint32_t first = first_of_name_.try_emplace(function.name, next).first->second;
  const bool is_first_row = first == next || functions_[first].local_file() == function.local_file();
  const std::uint32_t row =
      is_first_row ? first : later_rows_.try_emplace({first, function.local_file()}, next).first->second;
  const bool leads_row = row == next || (functions_[row].module == function.module &&
                                         functions_[row].is_only_in_app == function.is_only_in_app);
  const std::uint32_t number =
      leads_row ? row : later_namesakes_.try_emplace({row, function.module}, next).first->second;
  if (number != next) return number;
  if (row == next && function.local_file() != 0)
    ++rows_by_base_name_[{first, std::string(text::base_name(paths_[function.local_file()]))}];
  namesakes_.push_back(row);
  originals_.push_back(number);
  functions_.push_back(std::move(function));
  return number;
}

std::uint32_t CallTable::add_copy(std::uint32_t original, const Function& function) {
  functions_.push_back(function);
  namesakes_.push_back(namesakes_[original]);
  originals_.push_back(original);
  return static_cast<std::uint32_t>(functions_.size() - 1);
}

std::uint32_t CallTable::add_placeholder(const Function& function) {
  return add_copy(add_function(function), function);
}

std::vector<std::uint32_t> CallTable::leaf_of_fit_path() const {
  std::vector<std::uint32_t> leaves = leaf_of_fit_path_;
  for (std::uint32_t& leaf : leaves) leaf = originals_[leaf];
  return leaves;
}

bool CallTable::is_ambiguous(const std::string& name) const {
  const auto first = later_rows_.empty() ? first_of_name_.end() : first_of_name_.find(name);
  if (first == first_of_name_.end()) return false;
  const auto later = later_rows_.lower_bound({first->second, 0});
  return later != later_rows_.end() && later->first.first == first->second;
}

std::string CallTable::label_of(std::uint32_t function, bool with_file) const {
  const Function& named = functions_[function];
  if (named.local_file() == 0 || !(with_file || is_ambiguous(named.name))) return named.name;
  const std::string base_name(text::base_name(paths_[named.local_file()]));
  const bool is_enough = rows_by_base_name_.at({first_of_name_.at(named.name), base_name}) == 1;
  return named.name + " [" + (is_enough ? base_name : paths_[named.local_file()]) + "]";
}

void CallTable::rename(const std::map<std::uint32_t, Function>& functions) {
  if (functions.empty()) return;
  std::vector<Function> all = std::exchange(functions_, {});
  for (const auto& [number, function] : functions) all.at(number) = function;
  namesakes_.clear();
  originals_.clear();
  first_of_name_.clear();
  later_rows_.clear();
  rows_by_base_name_.clear();
  later_namesakes_.clear();
  for (const Function& function : all) {
    const std::size_t next = functions_.size();
    if (const std::uint32_t number = add_function(function); number != next) add_copy(number, function);
  }
}

std::uint32_t CallTable::add_call_line(std::uint32_t outer_call_lines, SourceLine line) {
  const auto [entry, is_new] = line_numbers_.try_emplace(line, lines_.size());
  if (is_new) lines_.push_back(line);
  return call_lines_.child(outer_call_lines, entry->second);
}

std::uint32_t CallTable::add_site(const Site& site) {
  const auto [entry, is_new] = site_numbers_.try_emplace(site, sites_.size());
  if (!is_new) return entry->second;
  sites_.push_back(site);
  std::uint32_t physical = site.stack;
  while (is_inlined(physical)) physical = stacks_.parent(physical);
  const auto [path, is_new_path] = fit_path_of_stack_.try_emplace(physical, leaf_of_fit_path_.size());
  if (is_new_path) {
    while (stacks_.parent(physical) != Trie::root && is_in_kernel(function_of(physical)))
      physical = stacks_.parent(physical);
    leaf_of_fit_path_.push_back(function_of(physical));
  }
  fit_path_of_site_.push_back(path->second);
  return entry->second;
}

std::vector<std::uint32_t> CallTable::add_all(const CallTable& other) {
  std::vector<std::uint32_t> path_here;
  path_here.reserve(other.paths_.size());
  for (const std::string& path : other.paths_) path_here.push_back(add_path(path));
  const auto line_here = [&](SourceLine line) { return SourceLine{path_here[line.file], line.line}; };
  std::vector<std::uint32_t> function_here;
  function_here.reserve(other.functions_.size());
  for (const Function& function : other.functions_) {
    function_here.push_back(
        add_function({function.name, path_here[function.module], line_here(function.definition),
                      function.is_application, function.is_local, function.is_implicit}));
  }
  std::vector<std::uint32_t> stack_here = {Trie::root};
  for (std::uint32_t stack = 1; stack < other.stacks_.size(); ++stack) {
    stack_here.push_back(add_frame(stack_here[other.stacks_.parent(stack)],
                                   function_here[other.function_of(stack)], other.is_inlined(stack)));
  }
  std::vector<std::uint32_t> callers_here = {Trie::root};
  for (std::uint32_t node = 1; node < other.call_lines_.size(); ++node) {
    callers_here.push_back(
        add_call_line(callers_here[other.call_lines_.parent(node)], line_here(other.call_line_of(node))));
  }
  std::vector<std::uint32_t> site_here;
  site_here.reserve(other.sites_.size());
  for (const Site& site : other.sites_)
    site_here.push_back(add_site({stack_here[site.stack], line_here(site.line),
                                  line_here(site.application_line), callers_here[site.callers]}));
  return site_here;
}

}  // namespace joules::profile
