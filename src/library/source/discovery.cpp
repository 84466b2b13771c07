#include "source/discovery.hpp"

#include <algorithm>
#include <map>

#include "os/system.hpp"
#include "source/sources.hpp"
#include "text/strings.hpp"

namespace joules::source {
namespace {

void check_names(const Settings& settings) {
  std::vector<std::string> known;
  for (const Source& source : sources_of_this_system()) known.emplace_back(source.name);
  for (const std::string& name : settings.sources) {
    if (std::find(known.begin(), known.end(), name) != known.end()) continue;
    throw Error("JOULES_SOURCES names " + text::quoted(name) +
                ", which is not a source on this system; choose from " + text::join(known, ", "));
  }
}

bool is_wanted(const Settings& settings, const Source& source) {
  const auto& wanted = settings.sources;
  return wanted.empty() || std::find(wanted.begin(), wanted.end(), source.name) != wanted.end();
}

std::map<std::string, int> count_readable_by_name(const Sensors& sensors) {
  std::map<std::string, int> counts;
  for (const auto& sensor : sensors) counts[sensor->channel.name] += sensor->channel.problem.empty() ? 1 : 0;
  return counts;
}

// Several sources reach the same hardware, so a domain comes from only one: the first that reads most of it.
void merge(Sensors& chosen, Sensors offered) {
  const auto have = count_readable_by_name(chosen);
  const auto offer = count_readable_by_name(offered);
  const auto is_better = [&](const auto& sensor) {
    const std::string& name = sensor->channel.name;
    return offer.contains(name) && (!have.contains(name) || offer.at(name) > have.at(name));
  };
  std::erase_if(chosen, is_better);
  for (auto& sensor : offered) {
    if (is_better(sensor)) chosen.push_back(std::move(sensor));
  }
}

// Sources that reach the same hardware have the same doubts.
void append_new(domain::Warnings& all, const domain::Warnings& more) {
  for (const domain::Warning& warning : more) {
    if (!domain::contains(all, warning)) all.push_back(warning);
  }
}

}  // namespace

Discovery discover(const Settings& settings) {
  check_names(settings);
  Discovery discovery;
  for (const Source& source : sources_of_this_system()) {
    if (!is_wanted(settings, source)) {
      discovery.sources.push_back({source.name, false, "left out by JOULES_SOURCES", ""});
      continue;
    }
    if (source.is_redundant != nullptr && source.is_redundant(discovery.sensors)) {
      discovery.sources.push_back({source.name, source.always_works, "not needed", ""});
      continue;
    }
    Finding finding = source.find(settings);
    bool usable = false;
    for (auto& sensor : finding.sensors) {
      sensor->channel.source = source.name;
      if (sensor->channel.kind == Kind::gpu && sensor->channel.uuid.empty())
        sensor->channel.uuid = os::host_name() + "/" + sensor->channel.name;
      usable |= sensor->channel.problem.empty();
      if (sensor->channel.kind == Kind::gpu && !sensor->channel.belongs_to_job)
        sensor = other_jobs_gpu(sensor->channel);
    }
    if (finding.sensors.empty() && !settings.sources.empty()) {
      finding.warnings.push_back(
          {"empty_source:" + std::string(source.name),
           std::string(source.name) + ", named in JOULES_SOURCES, gives nothing: " + finding.reason});
    }
    discovery.sources.push_back(
        {source.name, usable, finding.reason, finding.fix, finding.leaves_out_devices});
    append_new(discovery.warnings, finding.warnings);
    append_new(discovery.cautions, finding.cautions);
    merge(discovery.sensors, std::move(finding.sensors));
  }
  mark_total(discovery.sensors);
  return discovery;
}

}  // namespace joules::source
