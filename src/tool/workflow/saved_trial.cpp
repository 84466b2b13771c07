#include "workflow/saved_trial.hpp"

#include <algorithm>

#include "import/saved_runs.hpp"
#include "workflow/runs_export.hpp"

namespace joules::workflow {
namespace {

// In a study the names go to the sides, each of which has a series in every group.
void give_names(std::vector<compare::Series>& all, const std::vector<std::string>& names, bool by_side) {
  std::map<std::string, std::size_t> places;
  std::vector<std::string> taken;
  for (compare::Series& series : all) {
    const std::size_t place =
        places.try_emplace(by_side ? series.side : series.name, places.size()).first->second;
    if (place < names.size()) {
      std::string name = names[place];
      for (const auto& [parameter, level] : by_side ? series.parameters : compare::Parameters())
        name += (name == names[place] ? ": " : ", ") + compare::level_text(parameter, level);
      series.name = name;
      series.side = names[place];
    }
    series.name = compare::distinct_name(series.name, taken);
  }
  if (names.size() > places.size()) throw Error("there are more names than sides; give -n once for each");
}

compare::Trial read_arranged(const CompareRequest& request, const std::vector<std::string>& operands,
                             std::string reference) {
  compare::Trial trial = import::read_saved_runs({operands, request.columns, request.analysis.within});
  // A side that is the reference is still that under another name.
  const auto of_that_side = std::find_if(trial.series.begin(), trial.series.end(), [&](const auto& series) {
    return !reference.empty() && series.side == reference;
  });
  give_names(trial.series, request.templates.names, !request.analysis.within.empty());
  if (of_that_side != trial.series.end()) reference = of_that_side->name;
  compare::arrange(trial.series, request.analysis.within, reference);
  return trial;
}

// The reference is one of the sides if it can be, since a program of that name may well lie in this folder.
compare::Trial read_with_reference(const CompareRequest& request) {
  const std::string& reference = request.templates.reference;
  std::vector<std::string> operands = request.templates.commands;
  try {
    return read_arranged(request, operands, reference);
  } catch (const Error&) {
    if (reference.empty() || !import::names_files(reference)) throw;
  }
  operands.insert(operands.begin(), reference);
  return read_arranged(request, operands, "");
}

}  // namespace

compare::Trial read_saved_trial(const CompareRequest& request, Exports& exports) {
  compare::Trial trial = read_with_reference(request);
  RunsExport runs(request.runs_path, trial.series, exports);
  for (std::size_t cell = 0; cell < trial.series.size(); ++cell) {
    compare::Series& series = trial.series[cell];
    for (std::size_t index = 0; index < series.runs.size(); ++index) {
      if (!std::isnan(request.measure.work)) series.runs[index].work = request.measure.work;
      runs.add(series, {cell + 1, trial.interleaved ? index + 1 : 0, 0, trial.was_stopped_by_a_run},
               series.runs[index]);
    }
  }
  return trial;
}

}  // namespace joules::workflow
