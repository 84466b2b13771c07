// Writes a profile.joules whose every number is known, without running anything: planted-profile SCENE FILE
//
// In `plain`, 2 s long, the program has all of a package's 55 J:
//   first second    main > app::parse > std::read   0.5 s at 10 W,   main > app::parse   0.5 s at 20 W
//   second second   main > app::solve > app::solve  1 s at 40 W
// The other scenes differ from it as `phases_of` and `run_of` say. Each window is 10 ms, and a sample 1 ms.
// In the `helper` scenes, app::solve and app::parse do their work in app::dot, and calls have their lines.
// `crashed` is `plain` on a busy machine, with a baseline and a carbon intensity, and ends in SIGSEGV.
// `gpu-W` adds a GPU, which rests for 0.5 s at 50 W, and runs <gemm> for 1 s at W watts and sum for 0.5 s at
// 100 W. `job-N` writes a folder: on node K of N, two ranks run main > solve for 2 s, at 10 K and 20 K watts.
#include <cstdio>
#include <random>
#include <set>

#include "domain/measurement.hpp"
#include "sim/planted_job.hpp"
#include "store/profile_log.hpp"
#include "text/strings.hpp"

namespace {

using namespace joules;

constexpr std::int64_t window_ns = 10'000'000;
constexpr double window_seconds = 0.01;

struct Phase {
  std::vector<std::string> stack;
  double watts = 0;
  double seconds = 0;
};

// Each of 100,000 stacks leaves an earlier one at some depth, and goes on through 1 to 12 of 5,000 functions.
std::vector<Phase> many_phases() {
  std::mt19937 random(1);
  std::vector<Phase> phases = {{{"main"}, 20, 0.001}};
  std::set<std::size_t> hashes;
  while (phases.size() < 100'000) {
    std::vector<std::string> stack = phases[random() % phases.size()].stack;
    stack.resize(1 + std::min<std::size_t>(stack.size() - 1, random() % 40));
    for (auto more = 1 + random() % 12; more > 0; --more) {
      const std::string number = std::to_string(random() % 5000);
      stack.push_back((number.back() < '5' ? "app" : "std") + std::string("::stage_") + number +
                      "(std::vector<double, std::allocator<double> > const&, unsigned long)");
    }
    if (!hashes.insert(std::hash<std::string>()(text::join(stack, ";"))).second) continue;
    phases.push_back({std::move(stack), 5 + static_cast<double>(random() % 40), 0.001});
  }
  return phases;
}

// By turns, app::solve runs alone, and app::left and app::right share each window evenly.
std::vector<Phase> inseparable_phases() {
  std::vector<Phase> phases;
  for (int turn = 0; turn < 10; ++turn) {
    phases.push_back({{"main", "app::solve"}, 40, 0.1});
    for (int window = 0; window < 10; ++window) {
      phases.push_back({{"main", "app::pair", "app::left"}, 5, 0.005});
      phases.push_back({{"main", "app::pair", "app::right"}, 15, 0.005});
    }
  }
  return phases;
}

// Unchanged, app::solve has 27 J at 45 W and app::parse 18 J at 15 W, of 50 J. The last 0.3 s are idle.
std::vector<Phase> helper_phases(const std::string& change) {
  const double solve_watts = change == "-hungrier" ? 60 : 45;
  const double solve_seconds = change == "-longer" ? 0.75 : 0.3;
  const std::string transform = "app::transform_the_coefficients_of_the_second_stage_";
  std::vector<Phase> phases;
  for (int turn = 0; turn < (change == "-twice" ? 4 : 2); ++turn) {
    phases.push_back({{"main", "app::solve", "app::dot"}, solve_watts, solve_seconds});
    phases.push_back({{"main", "app::parse", "app::dot"}, 15, 0.4});
    phases.push_back({{"main", "app::parse", "std::__merge<int*>(int*, int*)"}, 15, 0.2});
    phases.push_back({{"main", "app::setup", transform + "forward"}, 10, 0.08});
    phases.push_back({{"main", "app::setup", transform + "inverse"}, 10, 0.08});
  }
  for (int step = 0; step < 9; ++step)
    phases.push_back({{"main", "app::setup", "app::step_" + std::to_string(step)}, 10, 0.01});
  phases.push_back({{"main", "app::blip"}, 90, 0.01});
  phases.push_back({{}, 0, 0.3});
  return phases;
}

// Neither main nor any of the 100 functions that it calls has 2 % of the energy to itself.
std::vector<Phase> flat_phases() {
  std::vector<Phase> phases = {{{"main"}, 10, 0.03}, {{"main", "app::largest"}, 10, 0.03}};
  for (int step = 0; step < 99; ++step)
    phases.push_back({{"main", "app::step_" + std::to_string(step)}, 10, 0.02});
  return phases;
}

std::vector<Phase> phases_of(const std::string& scene) {
  if (scene.starts_with("helper")) return helper_phases(scene.substr(6));
  if (scene.starts_with("dot-")) {
    const double seconds = std::stod(scene.substr(4));
    return {{{"main", "a", "dot"}, 10, seconds},
            {{"main", "b", "dot"}, 10, seconds},
            {{"main", "c", "dot"}, 10, seconds}};
  }
  if (scene == "wrapped")
    return {
        {{"std::interpret"}, 10, 0.97}, {{"main"}, 10, 0.01}, {{"setup"}, 10, 0.01}, {{"shim"}, 10, 0.01}};
  if (scene == "flat") return flat_phases();
  if (scene == "large") return many_phases();
  if (scene.starts_with("stripped-")) return {{{"main", "tool+0x" + scene.substr(9)}, 10, 1}};
  if (scene == "inlined")
    return {
        {{"main", "app::work<long int>(long)", "main::{lambda at line 7}::operator()(long) const"}, 10, 1}};
  if (scene == "outlined")
    return {
        {{"main", "long app::work<long>(long)", "main::{lambda(long)#2}::operator()(long) const"}, 10, 1}};
  if (scene == "inseparable") return inseparable_phases();
  if (scene == "thirds") return {{{"a"}, 1 / 3.0, 0.1}, {{"b"}, 1 / 3.0, 0.1}, {{"c"}, 1 / 3.0, 0.1}};
  if (scene == "changed") {
    return {{{"main", "app::solve", "app::solve"}, 20, 1},
            {{"main", "app::parse"}, 20.4, 0.5},
            {{"main", "app::cache"}, 10, 0.3}};
  }
  if (scene == "awkward") {
    std::vector<Phase> phases;
    for (const char* name : {"</script><script>document.title='run'</script><img src=x>",
                             "say \"a\", 'b' & c", "semi;colon", "line\nbreak", "bad\xff\xc0utf8", "=1+1",
                             "worker 3", "g(char**)", "nan", "../up", "\x1b[31mred", "<!--@data@"}) {
      phases.push_back({{"main", name}, 10.0000003, 0.1});
    }
    return phases;
  }
  return {{{"main", "app::parse", "std::read"}, 10, 0.5},
          {{"main", "app::parse"}, 20, 0.5},
          {{"main", "app::solve", "app::solve"}, 40, 1}};
}

profile::Run run_of(const std::string& scene, double joules, double seconds) {
  const bool is_lost = scene == "unavailable";
  const std::string source = scene == "other-source" ? "hwmon" : "powercap";
  const detail::DomainData package{.name = "package-0",
                                   .kind = Kind::package,
                                   .joules = is_lost ? NAN : joules,
                                   .quality = is_lost ? Quality::unavailable : Quality::measured,
                                   .source = source,
                                   .in_total = true};
  profile::Run run{
      .command = {"planted", scene == "awkward" ? "</title></noscript></script>\n\xff=\"" : scene},
      .exit_status = 0,
      .measurement = detail::Access::make({package}, seconds, {}, {.sources = {source}})};
  if (scene == "baseline") run.baseline = {.watts = 10, .cpu_watts = 10};
  if (scene == "crashed") {
    run.exit_status = 139;
    run.was_killed = true;
    run.baseline = {.watts = 5, .margin_watts = 0.5, .cpu_watts = 5};
    run.carbon_grams_per_kwh = 360;
  }
  return run;
}

// A line is ten times the depth of its frame. A call is on a later line, by the length of its callee's name.
std::uint32_t add_site(profile::CallTable& calls, const Phase& phase, std::uint32_t file,
                       bool has_call_lines = false) {
  std::uint32_t stack = profile::Trie::root;
  std::uint32_t callers = profile::Trie::root;
  profile::SourceLine line{file, 0};
  profile::SourceLine application_line;
  for (const std::string& name : phase.stack) {
    if (has_call_lines && line.line > 0)
      callers = calls.add_call_line(callers, {file, line.line + static_cast<std::uint32_t>(name.size() % 7)});
    line.line += 10;
    const bool is_application = !name.starts_with("std::");
    if (is_application) application_line = line;
    stack = calls.add_frame(stack, calls.add_function({name, 0, line, is_application}), false);
  }
  return calls.add_site({stack, line, application_line, callers});
}

void plant_gpu(double gemm_watts, profile::Recording& recording) {
  profile::GpuProfile& gpu =
      recording.gpu.emplace(profile::GpuProfile{.pools = {{"nvidia_gpu_0", "GPU-1", 50}}});
  profile::CallTable& calls = gpu.kernels.calls;
  std::vector<attribute::GpuWindow>& windows = gpu.pools[0].windows;
  attribute::GpuShares& shares =
      gpu.shares.emplace(attribute::GpuShares{.idle_joules = 25, .idle_seconds = 0.5});
  windows.push_back({0, 500'000'000, 25});
  for (const auto& [kernel, watts, seconds] : {std::tuple("<gemm>", gemm_watts, 1.0F), {"sum", 100, 0.5F}}) {
    const std::uint32_t caller =
        calls.sites()[add_site(calls, {{"main", "app::solve"}}, calls.add_path("/src/a.cpp"))].stack;
    const std::uint32_t site = calls.add_site(
        {calls.add_frame(caller, calls.add_function({kernel, calls.add_path(profile::gpu_module)}), false)});
    const std::int64_t start_ns = windows.back().end_ns;
    windows.push_back({start_ns,
                       start_ns + std::llround(seconds * 1e9),
                       watts * seconds,
                       {{site, false, 7, seconds, seconds}}});
    shares.by_site.resize(site + 1);
    shares.by_site[site] = {watts * seconds, seconds, 7, {.unfitted = {1}}};
  }
  std::vector<detail::DomainData> domains = domain::domains_of(recording.run.measurement);
  domains.push_back({"nvidia_gpu_0", Kind::gpu, shares.joules(), Quality::measured});
  domains.back().in_total = true;
  recording.run.measurement = detail::Access::make(domains, 2, {}, recording.run.context());
}

void write(const std::string& scene, const std::string& path) {
  profile::Recording recording{
      .pid = 42, .start_unix_ns = 1'700'000'000'000'000'000, .domain_names = {"package-0"}};
  profile::Profile& profile = recording.profile.emplace(profile::Profile{
      {"perf", 1'000'000}, scene == "time" ? profile::Attribution::time : profile::Attribution::fit});
  profile.sampling.has_noise_draws = true;
  const std::uint32_t file =
      profile.calls.add_path(scene == "awkward" ? "/</script>\n\xff\";=.cpp" : "/src/a.cpp");
  store::ProfileLogWriter log(path);
  attribute::Window window;
  double joules = 0;
  const auto end_window = [&] {
    window.end_ns = window.start_ns + window_ns;
    if (scene == "crashed") {
      window.other_cpu_seconds = window_seconds;
      window.joules += 30 * window_seconds;
    }
    window.domain_joules = {scene == "unavailable" ? NAN : window.joules};
    joules += window.joules;
    log.add(recording, window);
    window = {.start_ns = window.end_ns};
    profile.sampling.total += 10;
    recording.run = run_of(scene, joules, static_cast<double>(window.start_ns) * 1e-9);
    if (window.start_ns % (50 * window_ns) == 0) log.checkpoint(recording);
  };
  for (const Phase& phase : phases_of(scene)) {
    if (phase.stack.empty()) {
      for (auto left = std::lround(phase.seconds / window_seconds); left > 0; --left) end_window();
      continue;
    }
    const std::uint32_t site =
        add_site(profile.calls, phase, file, scene.starts_with("helper") || scene == "large");
    const double seconds = std::min(phase.seconds, window_seconds);
    for (auto left = std::lround(phase.seconds / seconds); left > 0; --left) {
      window.activities.push_back({profile.calls.fit_path_of(site), seconds, site});
      window.joules += phase.watts * seconds;
      window.running_seconds += seconds;
      if (window.running_seconds > 0.999 * window_seconds) end_window();
    }
  }
  if (scene.starts_with("gpu-")) plant_gpu(std::stod(scene.substr(4)), recording);
  // Without weights, a profile is fitted as it is opened. The large one is for timing a report alone.
  log.finish(recording, scene == "large");
}

void write_job(int node_count, const std::string& folder) {
  const sim::PlantedJob job{.rank_count = 2 * node_count, .is_sampled = true};
  for (int number = 1; number <= node_count; ++number) {
    sim::PlantedNode node{number == 1 ? "<b>one" : "node" + std::to_string(number), 0};
    for (const int nth : {1, 2})
      node.ranks.push_back({{{{{"main", "solve"}, 10.0 * number * nth, 2}}, 0, 2}, 2 * number + nth - 3});
    job.write(node, folder);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: planted-profile SCENE FILE\n", stderr);
    return 2;
  }
  if (std::string_view(argv[1]).starts_with("job-")) {
    write_job(std::atoi(argv[1] + 4), argv[2]);
  } else {
    write(argv[1], argv[2]);
  }
}
