#include "cli/flags.hpp"
#include "text/strings.hpp"

namespace joules::cli {
namespace {

double parse_frequency(const std::string& value) {
  const double hz = parse_positive(value);
  if (hz < 1 || hz > record::max_frequency_hz)
    throw Error("expected from 1 to 10000 samples a second, but got " + text::quoted(value));
  return hz;
}

std::vector<Flag> profile_flags(workflow::ProfileRequest& flags) {
  using Value = const std::string&;
  record::ProfileOptions& options = flags.options;
  std::vector<Flag> list = {
      text_flag("-o,--output", "DIR", "Create the result's folder inside DIR (default: joules-results)",
                flags.parent_folder),
      pid_flag("-p,--pid", flags.measure),
      {"--delay", "TIME", "Begin after this long",
       [&](Value value) { options.delay_seconds = parse_seconds(value); }},
      {"--duration", "TIME", "Stop after this long; the program runs on",
       [&](Value value) { options.duration_seconds = parse_seconds(value); }},
      {"-F,--frequency", "HZ",
       "Samples per second of a thread's CPU time (default: 503, or less with many CPUs)",
       [&](Value value) { flags.frequency_hz = parse_frequency(value); }},
      switch_flag("--gpu-kernels", "Also divide NVIDIA GPUs' energy among CUDA kernels and their callers",
                  options.traces_gpu_kernels),
      switch_flag("--jit", "Have Python, Java, Node and .NET name their functions",
                  options.names_generated_code),
      filter_flag(options.filters),
      text_flag("--config", "FILE", "Take settings from JoularJX's config.properties; flags override them",
                flags.config_path),
      {"--attribution", "fit|time",
       "Split energy by each function's fitted power, or by its CPU time alone (default: fit)",
       [&](Value value) {
         options.attribution =
             parse_either(value, "fit", "time") ? profile::Attribution::fit : profile::Attribution::time;
       }},
      {"--sampler", "perf|signal",
       "Sample call stacks with perf events or with signals (default: perf where it is allowed)",
       [&](Value value) { options.sampler = parse_either(value, "perf", "signal") ? "perf" : "signal"; }},
      {"--debug-dir", "DIR", "Also look here for separate debug files; may be repeated",
       [&](Value value) { options.debug_folders.push_back(value); }},
      switch_flag("--debuginfod", "Afterwards, ask the servers of DEBUGINFOD_URLS for missing names",
                  options.asks_debuginfod),
      switch_flag("--open", "Open the HTML report in the browser", flags.opens_page),
      {"--write", "LIST",
       "Write only these CSV files, with every row: methods, calltree, runtime, evolution, all",
       [&](Value value) { flags.contents = parse_folder_contents(value); }},
      {"-q,--quiet", "", "Print only warnings and errors",
       [&](Value) { flags.verbosity = import::Verbosity::warnings; }}};
  add_measure_flags(list, flags.measure);
  list.push_back(export_json_flag(flags.json_path));
  return list;
}

}  // namespace

Command profile_command() {
  const auto flags = std::make_shared<workflow::ProfileRequest>();
  return {.name = "profile",
          .summary = "Find the energy of each function and call tree",
          .examples =
              "Examples:\n  joules profile -- ./solver input.dat\n  joules profile --pid 1234 --duration 30s "
              "--filter myserver::\n  joules profile --pid 1234 --work 100000 -- ./load-generator\n"
              "  joules profile --jit -- python3 train.py\n  joules profile --gpu-kernels -- ./cuda-program",
          .flags = profile_flags(*flags),
          .operands = {"COMMAND", "The program and its arguments", &flags->options.command, true},
          .run = [flags] {
            check_driver(flags->measure, flags->options.command);
            return workflow::execute(*flags);
          }};
}

}  // namespace joules::cli
