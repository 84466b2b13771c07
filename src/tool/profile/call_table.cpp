#include "profile/call_table.hpp"

namespace joules::profile {

std::uint32_t CallTable::add_path(std::string_view path) {
  if (const auto known = path_numbers_.find(path); known != path_numbers_.end()) return known->second;
  paths_.emplace_back(path);
  return path_numbers_[paths_.back()] = static_cast<std::uint32_t>(paths_.size() - 1);
}

std::uint32_t CallTable::add_function(Function function) {
  const auto next = static_cast<std::uint32_t>(functions_.size());
  const std::uint32_t first = first_of_name_.try_emplace(function.name, next).first->second;
  const bool is_first = first == next || functions_[first].module == function.module;
  const std::uint32_t number =
      is_first ? first : later_namesakes_.try_emplace({first, function.module}, next).first->second;
  if (number != next) return number;
  namesakes_.push_back(first);
  functions_.push_back(std::move(function));
  return number;
}

std::uint32_t CallTable::add_site(const Site& site) {
  const auto [entry, is_new] = site_numbers_.try_emplace(site, sites_.size());
  if (!is_new) return entry->second;
  sites_.push_back(site);
  std::uint32_t physical = site.stack;
  while (is_inlined(physical)) physical = stacks_.parent(physical);
  const auto [path, is_new_path] = fit_path_of_stack_.try_emplace(physical, leaf_of_fit_path_.size());
  if (is_new_path) leaf_of_fit_path_.push_back(function_of(physical));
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
    function_here.push_back(add_function({function.name, path_here[function.module],
                                          line_here(function.definition), function.is_application}));
  }
  std::vector<std::uint32_t> stack_here = {Trie::root};
  for (std::uint32_t stack = 1; stack < other.stacks_.size(); ++stack) {
    stack_here.push_back(add_frame(stack_here[other.stacks_.parent(stack)],
                                   function_here[other.function_of(stack)], other.is_inlined(stack)));
  }
  std::vector<std::uint32_t> site_here;
  site_here.reserve(other.sites_.size());
  for (const Site& site : other.sites_)
    site_here.push_back(
        add_site({stack_here[site.stack], line_here(site.line), line_here(site.application_line)}));
  return site_here;
}

CallTable CallTable::of_whole_program(std::string name) {
  CallTable calls;
  const std::uint32_t program = calls.add_function({.name = std::move(name), .is_application = true});
  calls.add_site({calls.add_frame(Trie::root, program, false)});
  return calls;
}

}  // namespace joules::profile
