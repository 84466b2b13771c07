#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "sim/gpu_trace.hpp"
#include "sim/machine.hpp"
#include "support/json.hpp"
#include "support/process.hpp"

namespace sim {
namespace {

double joules_in_stacks(const std::string& csv_path, const std::string& launcher, const std::string& kernel) {
  std::ifstream file(csv_path);
  double joules = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.find(launcher) != std::string::npos && line.find(";" + kernel) != std::string::npos)
      joules += std::stod(line.substr(line.rfind(',') + 1));
  }
  return joules;
}

}  // namespace

LiveGpuOutcome play_live(const GpuScene& scene) {
  Machine machine;
  machine.add_package(0, {.watts = 10});
  const GpuCard& card = machine.add_cuda_gpu(scene.card);
  machine.start();
  const KernelMix& mix = scene.mix;
  test::Arguments arguments = {
      "profile", "--gpu-kernels", "-o", machine.root() + "/results", test::program("sim-cuda"), "mix"};
  for (const double number :
       {1.0 * mix.seed, mix.seconds, mix.mix_seconds, 1.0 * mix.streams, mix.idle_share, mix.shortest_seconds,
        mix.longest_seconds, mix.watts.at(0), mix.watts.at(1), mix.watts.at(2)})
    arguments.push_back(std::to_string(number));
  const test::Outcome run = test::run_joules(arguments);
  machine.pause();
  if (run.status != 0) throw std::runtime_error(run.err);

  const std::string folder = std::filesystem::directory_iterator(machine.root() + "/results")->path();
  const test::Json summary = test::Json::load(folder + "/summary.json");
  LiveGpuOutcome outcome;
  outcome.gpu_joules = summary["ledger"]["gpu"].number();
  outcome.warning_codes = summary["warning_codes"].strings();
  outcome.share_under_launcher = 1;
  const test::Json rows = summary["gpu_kernels"];
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (rows.at(index)["name"].string() == "[gpu unexplained]")
      outcome.unexplained_joules = rows.at(index)["joules"].number();
  }
  for (std::size_t kernel = 0; kernel < cuda_kernel_names.size(); ++kernel) {
    const test::Json row = rows.named(cuda_kernel_names.at(kernel));
    outcome.functions.push_back({card.true_joules(kernel), row["joules"].number(), row["seconds"].number(),
                                 row["margin_joules"].number(), row["power_resolved"].boolean()});
    const double joules =
        joules_in_stacks(folder + "/gpu/total/calltree/energy.csv",
                         "app::step<" + std::to_string(kernel) + ">", cuda_kernel_names.at(kernel));
    outcome.share_under_launcher = std::min(outcome.share_under_launcher, joules / row["joules"].number());
  }
  return outcome;
}

}  // namespace sim
