// How often `joules compare` is right, in seeded simulations: verdict-rates [RUNS.csv]
// RUNS has recorded runs in order, with the columns config, language, benchmark, seconds, package_j and
// dram_j.
#include <cstdio>
#include <map>

#include "os/file.hpp"
#include "sim/trials.hpp"
#include "stats/moments.hpp"
#include "text/csv.hpp"

namespace {

using namespace joules;
using Recording = std::vector<sim::RunNoise>;

constexpr int trials = 20000;
constexpr double most_false_verdicts = 0.05;
constexpr double least_coverage = 0.94;
constexpr double least_power = 0.9;
constexpr double power_deviation = 0.02;

std::vector<Recording> read_recordings(const std::string& path) {
  const std::string content = os::read_file(path).value_or("");
  text::CsvReader reader(content, ',');
  text::CsvRecord first;
  reader.read(first);
  const std::vector<std::string>& header = first.fields;
  std::map<std::string, Recording> by_program;
  for (text::CsvRecord row; reader.read(row);) {
    const auto cell = [&](const char* name) {
      return row.fields.at(std::find(header.begin(), header.end(), name) - header.begin());
    };
    by_program[cell("config") + "/" + cell("language") + "/" + cell("benchmark")].push_back(
        {.package = std::stod(cell("package_j")),
         .dram = std::stod(cell("dram_j")),
         .seconds = std::stod(cell("seconds"))});
  }
  std::vector<Recording> recordings;
  for (const auto& [program, runs] : by_program) {
    if (runs.size() >= 2 * sim::runs_a_side) recordings.push_back(runs);
  }
  if (recordings.empty()) throw Error("no program in " + path + " has twenty runs");
  return recordings;
}

// Around a mean of 1; with a `deviation`, also stretched or shrunk to that.
void normalise(Recording& recording, std::optional<double> deviation) {
  for (const auto factor : {&sim::RunNoise::package, &sim::RunNoise::dram, &sim::RunNoise::seconds}) {
    stats::Moments moments;
    for (const sim::RunNoise& run : recording) moments.add(run.*factor);
    const double scale = deviation ? *deviation / moments.standard_deviation() : 1 / moments.mean();
    for (sim::RunNoise& run : recording) run.*factor = 1 + (run.*factor - moments.mean()) * scale;
  }
}

sim::NoiseSource recorded_noise(std::vector<Recording> recordings, bool in_order,
                                std::optional<double> deviation) {
  for (Recording& recording : recordings) normalise(recording, deviation);
  return [recordings, in_order](std::mt19937_64& random, std::size_t count) {
    Recording runs = recordings[random() % recordings.size()];
    if (!in_order) std::shuffle(runs.begin(), runs.end(), random);
    const std::size_t first = random() % (runs.size() - 2 * sim::runs_a_side + 1);
    // A study needs more runs than were recorded, and gets the first ones again.
    Recording noise;
    while (noise.size() < count) noise.push_back(runs[(first + noise.size()) % runs.size()]);
    return noise;
  };
}

bool report(const char* name, sim::TrialScene scene, const sim::NoiseSource& power_noise,
            bool has_targets = true) {
  const sim::Rates identical = sim::simulate(scene, trials);
  scene.true_ratio = 1.05;
  const double coverage = sim::simulate(scene, trials).covered;
  scene.noise = power_noise;
  const double power = sim::simulate(scene, trials).more;
  const bool is_met =
      identical.any_difference <= most_false_verdicts && coverage >= least_coverage && power >= least_power;
  const char* outcome = is_met ? "met" : "MISSED";
  std::printf("| %s | %.1f %% | %.1f %% | %.1f %% | %s |\n", name, 100 * identical.any_difference,
              100 * coverage, 100 * power, has_targets ? outcome : "control");
  return is_met || !has_targets;
}

bool report_recorded(const std::vector<Recording>& recordings) {
  const auto as_recorded = recorded_noise(recordings, true, std::nullopt);
  const auto scaled = recorded_noise(recordings, true, power_deviation);
  bool is_met = report("recorded noise, live", {.noise = as_recorded}, scaled);
  is_met &= report("recorded noise, live, drift", {.noise = as_recorded, .drift = 0.01}, scaled);
  is_met &= report("recorded noise, shuffled, saved",
                   {.noise = recorded_noise(recordings, false, std::nullopt), .interleaved = false},
                   recorded_noise(recordings, false, power_deviation));
  is_met &= report("3 × 4 cells, recorded noise, live", {.noise = as_recorded, .is_study = true}, scaled);
  report("recorded noise, all of A before B", {.noise = as_recorded, .interleaved = false}, scaled, false);
  return is_met;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc > 2) throw Error("usage: verdict-rates [RUNS.csv]");
    std::printf("| Scene | False verdicts | Coverage | 5 %% gap found | |\n|---|---|---|---|---|\n");
    const sim::NoiseSource normal = sim::normal_noise(power_deviation);
    bool is_met = report("normal noise, live", {.noise = normal}, normal);
    is_met &= report("normal noise, live, drift", {.noise = normal, .drift = 0.01}, normal);
    is_met &= report("normal noise, saved", {.noise = normal, .interleaved = false}, normal);
    report("normal noise, drift, all of A before B", {.noise = normal, .drift = 0.01, .interleaved = false},
           normal, false);
    is_met &= report("3 × 4 cells, normal noise, live", {.noise = normal, .is_study = true}, normal);
    const std::size_t default_rounds = compare::rounds_for_study(8);
    is_met &=
        report("3 × 4 cells, normal noise, live, drift, as many runs as by default",
               {.noise = normal, .drift = 0.01, .is_study = true, .study_rounds = default_rounds}, normal);
    report("3 × 4 cells, normal noise, live, drift, fewer runs than by default",
           {.noise = normal, .drift = 0.01, .is_study = true}, normal, false);
    is_met &= report("3 × 4 cells, normal noise, saved",
                     {.noise = normal, .interleaved = false, .is_study = true}, normal);
    if (argc == 2) is_met &= report_recorded(read_recordings(argv[1]));
    std::printf("\nTargets: at most %.0f %%, at least %.0f %%, at least %.0f %%\n", 100 * most_false_verdicts,
                100 * least_coverage, 100 * least_power);
    return is_met ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
