#include <map>
#include <set>

#include "report/caption.hpp"
#include "report/export/exports.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"

namespace joules::report {
namespace {

using profile::WholeCost;

struct Block {
  std::map<std::uint32_t, WholeCost> by_line;
  std::map<std::uint32_t, WholeCost> by_callee;
};

// "(id) name" the first time, and "(id)" afterwards.
std::string compressed(std::set<std::uint32_t>& seen, std::uint32_t index, std::string_view name) {
  const std::string id = "(" + std::to_string(index + 1) + ")";
  if (!seen.insert(index).second) return id + "\n";
  return id + " " + (text::trim(name).empty() ? "???" : text::printable(name)) + "\n";
}

std::map<std::uint32_t, Block> blocks_of(
    const profile::Flame& flame, const std::function<profile::SourceLine(std::uint32_t)>& definition) {
  std::map<std::uint32_t, Block> blocks;
  for (const profile::SiteInFlame& site : flame.sites) {
    if (site.frame == 0) continue;
    const std::uint32_t name = flame.frames[site.frame].name;
    const bool is_in_its_file = site.line.line != 0 && site.line.file == definition(name).file;
    blocks[name].by_line[is_in_its_file ? site.line.line : definition(name).line] += site.cost;
  }
  // Viewers add up the calls into a function, so a recursive call carries no cost a second time.
  std::vector<std::uint32_t> path;
  std::vector<std::uint32_t> times_on_path(flame.names.size());
  for (std::size_t index = 1; index < flame.frames.size(); ++index) {
    const profile::Frame& frame = flame.frames[index];
    for (; path.size() >= frame.depth; path.pop_back()) --times_on_path[path.back()];
    const bool is_recursive = times_on_path[frame.name]++ > 0;
    if (!path.empty()) blocks[path.back()].by_callee[frame.name] += is_recursive ? WholeCost{} : frame.total;
    path.push_back(frame.name);
  }
  return blocks;
}

}  // namespace

std::string callgrind(const Result& result, const profile::Flame& flame) {
  const bool has_samples = result.profile->sampling.period_ns > 0;
  const auto definition = [&](std::uint32_t name) {
    const std::vector<profile::Function>& functions = result.profile->calls.functions();
    return name < functions.size() ? functions[name].definition : profile::SourceLine{};
  };
  const auto costs = [&](const WholeCost& cost) {
    return " " + std::to_string(cost.microjoules) +
           (has_samples ? " " + std::to_string(sample_count(*result.profile, cost.cpu_seconds)) : "") + "\n";
  };
  std::set<std::uint32_t> seen_files;
  std::set<std::uint32_t> seen_functions;
  const auto place = [&](const std::string& prefix, std::uint32_t name) {
    const std::uint32_t file = definition(name).file;
    return prefix + "fl=" + compressed(seen_files, file, result.profile->calls.paths()[file]) + prefix +
           "fn=" + compressed(seen_functions, name, flame.names[name]);
  };

  std::string out = "# callgrind format\nversion: 1\ncreator: joules\ncmd: " + command_title(result.run) +
                    "\ndesc: Energy: " + provenance(result) +
                    "\npositions: line\nevent: uJ : Energy (microjoules)\nevents: uJ" +
                    (has_samples ? " Samples" : "") + "\nsummary:" + costs(flame.total());
  for (const auto& [name, block] : blocks_of(flame, definition)) {
    out += "\n" + place("", name);
    for (const auto& [line, cost] : block.by_line) out += std::to_string(line) + costs(cost);
    for (const auto& [callee, cost] : block.by_callee) {
      // With calls=0, callgrind_annotate counts the callee's cost as the caller's own.
      const std::int64_t calls = std::max<std::int64_t>(1, sample_count(*result.profile, cost.cpu_seconds));
      out += place("c", callee);
      out += "calls=" + std::to_string(calls) + " " + std::to_string(definition(callee).line) + "\n" +
             std::to_string(definition(name).line) + costs(cost);
    }
  }
  return out;
}

}  // namespace joules::report
