// The estimate's error against measured package power: estimate-error MACHINES.csv SAMPLES.csv
// MACHINES has the columns machine, cpu, sockets and threads; SAMPLES has machine, utilisation and package_w.
#include <cmath>
#include <cstdio>
#include <map>

#include "joules/joules.hpp"
#include "os/file.hpp"
#include "source/estimate/power_model.hpp"
#include "stats/moments.hpp"
#include "text/strings.hpp"

namespace {

using namespace joules;
using Row = std::map<std::string, std::string, std::less<>>;

constexpr double target_error = 0.45;

std::vector<Row> read_rows(const std::string& path) {
  const std::string content = os::read_file(path).value_or("");
  const auto lines = text::lines(content);
  if (lines.size() < 2) throw Error("no rows in " + path);
  const auto header = text::split(lines[0], ',');
  std::vector<Row> rows(lines.size() - 1);
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const auto fields = text::split(lines[line], ',');
    for (std::size_t i = 0; i < header.size(); ++i) rows[line - 1].emplace(header[i], fields.at(i));
  }
  return rows;
}

int report(const std::vector<Row>& machines, const std::vector<Row>& samples) {
  std::printf("| CPU | Guessed TDP, W | Mean error of a sample | Error of the total |\n|---|---|---|---|\n");
  std::vector<double> sample_errors;
  std::vector<double> total_errors;
  for (const Row& machine : machines) {
    const auto model =
        source::make_power_model({.root = "/nonexistent"}, {.name = machine.at("cpu"),
                                                            .sockets = std::stoi(machine.at("sockets")),
                                                            .threads = std::stoi(machine.at("threads"))});
    stats::Moments error;
    double estimated_sum = 0;
    double measured_sum = 0;
    for (const Row& sample : samples) {
      if (sample.at("machine") != machine.at("machine")) continue;
      const double estimated_watts = model.watts_at(std::stod(sample.at("utilisation")));
      const double measured_watts = std::stod(sample.at("package_w"));
      error.add(std::abs(estimated_watts / measured_watts - 1));
      estimated_sum += estimated_watts;
      measured_sum += measured_watts;
    }
    sample_errors.push_back(error.mean());
    total_errors.push_back(std::abs(estimated_sum / measured_sum - 1));
    std::printf("| %s | %.0f | %.0f %% | %+.0f %% |\n", machine.at("cpu").c_str(), model.tdp_watts_per_socket,
                100 * error.mean(), 100 * (estimated_sum / measured_sum - 1));
  }
  const double median_error = stats::percentile(sample_errors, 0.5);
  std::printf("| **Median size** | | **%.1f %%** | **%.1f %%** |\n", 100 * median_error,
              100 * stats::percentile(total_errors, 0.5));
  std::printf("\nTarget: at most %.0f %%: %s\n", 100 * target_error,
              median_error <= target_error ? "met" : "MISSED");
  return median_error <= target_error ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw Error("usage: estimate-error MACHINES.csv SAMPLES.csv");
    return report(read_rows(argv[1]), read_rows(argv[2]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
