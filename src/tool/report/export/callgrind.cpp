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
  /// By the line of the call, and its callee.
  std::map<std::pair<std::uint32_t, std::uint32_t>, WholeCost> by_call;
};

// "(id) name" the first time, and "(id)" afterwards.
std::string compressed(std::set<std::uint32_t>& seen, std::uint32_t index, std::string_view name) {
  const std::string id = "(" + std::to_string(index + 1) + ")";
  if (!seen.insert(index).second) return id + "\n";
  return id + " " + (text::trim(name).empty() ? "???" : text::printable(name)) + "\n";
}

std::map<std::uint32_t, Block> blocks_of(
    const profile::Profile& profile, const profile::Flame& flame,
    const std::function<profile::SourceLine(std::uint32_t)>& definition) {
  const auto line_of = [&](const profile::PlacedFrame& frame) {
    const profile::SourceLine first = definition(frame.function);
    return frame.line.line != 0 && frame.line.file == first.file ? frame.line.line : first.line;
  };
  profile::View view(profile, flame.scope);
  std::map<std::uint32_t, Block> blocks;
  std::vector<const profile::SiteInFlame*> last_met(flame.names.size());
  for (std::uint32_t index = 0; index < flame.sites.size(); ++index) {
    const profile::SiteInFlame& site = flame.sites[index];
    if (site.frame == 0) continue;
    const std::uint32_t leaf = flame.frames[site.frame].name;
    blocks[leaf].by_line[line_of({leaf, site.line})] += site.cost;
    const std::vector<profile::PlacedFrame> frames = view.frames_of_site(index);
    for (std::size_t at = frames.size(); at-- > 1;) {
      const std::uint32_t callee = frames[at - 1].function;
      last_met[frames[at].function] = &site;
      // callgrind_annotate shows the calls only on lines that have a cost of their own, even if that is 0.
      blocks[frames[at].function].by_line.try_emplace(line_of(frames[at]));
      // Viewers add up the calls into a function, so a recursive call carries no cost a second time.
      blocks[frames[at].function].by_call[{line_of(frames[at]), callee}] +=
          last_met[callee] == &site ? WholeCost{} : site.cost;
    }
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
  for (const auto& [name, block] : blocks_of(*result.profile, flame, definition)) {
    out += "\n" + place("", name);
    for (const auto& [line, cost] : block.by_line) out += std::to_string(line) + costs(cost);
    for (const auto& [call, cost] : block.by_call) {
      const auto [line, callee] = call;
      // With calls=0, callgrind_annotate counts the callee's cost as the caller's own.
      const std::int64_t calls = std::max<std::int64_t>(1, sample_count(*result.profile, cost.cpu_seconds));
      out += place("c", callee);
      out += "calls=" + std::to_string(calls) + " " + std::to_string(definition(callee).line) + "\n" +
             std::to_string(line) + costs(cost);
    }
  }
  return out;
}

}  // namespace joules::report
