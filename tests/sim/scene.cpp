#include "sim/scene.hpp"

#include <optional>
#include <stdexcept>

#include "sim/machine.hpp"
#include "support/json.hpp"
#include "support/process.hpp"

namespace sim {

Scene on_a_server(Scene scene) {
  scene.idle_watts = 27;
  scene.processor = {.wake_watts = 21,
                     .other_socket_wake_watts = 15,
                     .cores = 1,
                     .sibling_share = 0.56,
                     .limit_watts = 100,
                     .limit_seconds = 1,
                     .step_jitter_seconds = 190e-6};
  return scene;
}

SceneOutcome play(const Scene& scene) {
  using std::to_string;
  using test::operator+;
  Machine machine;
  const int sockets = scene.processor.other_socket_wake_watts > 0 ? 2 : 1;
  for (int socket = 0; socket < sockets; ++socket)
    machine.add_package(socket,
                        {.watts = scene.idle_watts / sockets, .step_seconds = scene.counter_step_seconds});
  machine.set_processor(scene.processor);
  if (!scene.shows_other_processes) machine.hide_other_processes();
  machine.start();
  std::optional<test::Process> neighbour;
  if (scene.neighbour_watts > 0)
    neighbour.emplace(test::Arguments{test::program("sim-burn"), to_string(scene.neighbour_watts), "600", "0",
                                      "1", "0.3", to_string(scene.neighbour_off_seconds)});

  const test::Arguments program = {test::program("sim-phases"),
                                   scene.pattern,
                                   to_string(scene.seconds),
                                   to_string(scene.threads),
                                   to_string(scene.call_seconds),
                                   to_string(scene.mix_seconds),
                                   to_string(scene.asleep_fraction),
                                   scene.shared_leaf ? "1" : "0",
                                   to_string(scene.seed),
                                   to_string(scene.watts[0]),
                                   to_string(scene.watts[1]),
                                   to_string(scene.watts[2])};
  const test::Outcome outcome = test::run_joules(
      test::Arguments{"profile", "-o", machine.root(), "--filter", "scene::", "--export-json", "-"} +
      scene.flags + program);
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  const test::Json summary = test::Json::parse(outcome.out);

  machine.pause();

  SceneOutcome result{{.outside_joules = summary["outside_app_joules"].number()},
                      summary["warnings"].strings()};
  if (const test::Json margin = summary["program_margin_joules"]; !margin.is_null())
    result.program_margin_joules = margin.number();
  const test::Json rows = summary["functions"]["app"];
  for (std::size_t account = 1; machine.account_cpu_seconds(account) > 0; ++account) {
    FunctionOutcome& function =
        result.functions.emplace_back(FunctionOutcome{machine.true_share_joules(account)});
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const test::Json row = rows.at(index);
      if (!row["name"].string().starts_with("void scene::phase<" + to_string(account))) continue;
      function = {function.true_joules, row["self_joules"].number(), row["cpu_seconds"].number(),
                  row["margin_joules"].number(), row["power_resolved"].boolean()};
    }
  }
  return result;
}

}  // namespace sim
