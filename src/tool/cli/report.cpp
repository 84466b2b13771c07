#include "cli/flags.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"
#include "workflow/report_file.hpp"

namespace joules::cli {
namespace {

using profile::Scope;

workflow::Rows parse_rows(const std::string& value) {
  for (std::size_t index = 0; index < workflow::row_names.size(); ++index) {
    if (value == workflow::row_names.at(index)) return static_cast<workflow::Rows>(index);
  }
  throw Error("expected function, process, thread, module or line, but got " + text::quoted(value));
}

void parse_scope(const std::string& value, workflow::ReportRequest& flags) {
  flags.is_gpu_scope = value == "gpu";
  flags.scope.reset();
  if (value == "all" || value == "app") flags.scope = value == "all" ? Scope::all : Scope::app;
  if (!flags.scope && !flags.is_gpu_scope)
    throw Error("expected all, app or gpu, but got " + text::quoted(value));
}

std::vector<Flag> report_flags(workflow::ReportRequest& flags) {
  using Value = const std::string&;
  return {
      {"-o,--output", "FILE",
       "Write .html, .svg, .folded, .pb.gz, .trace.json or .callgrind; may be repeated",
       [&](Value value) {
         workflow::report_format_of(value);
         os::check_replaceable(value);
         flags.output_paths.push_back(value);
       }},
      text_flag("--against", "PATH", "Show what changed since this earlier profile", flags.against_path),
      filter_flag(flags.filters),
      {"--scope", "all|app|gpu",
       "Show all functions, the application's or GPU kernels in a tree, table of lines, difference or export "
       "(default: all, and any GPU kernels)",
       [&](Value value) { parse_scope(value, flags); }},
      {"--by", "function|process|thread|module|line", "Show only the table with these rows",
       [&](Value value) { flags.by = parse_rows(value); }},
      text_flag("--source", "FUNCTION", "Show its source with joules beside each line, and its callers",
                flags.source_name),
      {"--process", "PID|NAME", "Narrow everything to this process; may be repeated",
       [&](Value value) { flags.selection.processes.push_back(value); }},
      {"--thread", "TID|NAME", "Narrow everything to this thread; may be repeated",
       [&](Value value) { flags.selection.threads.push_back(value); }},
      {"--work", "N", "Also give results per unit of work, where the program did N units",
       [&](Value value) { flags.work = parse_positive(value); }},
      {"--against-work", "N", "Like --work, for the profile that --against names",
       [&](Value value) { flags.against_work = parse_positive(value); }},
      switch_flag("--open", "Open the HTML report in the browser", flags.opens_page),
      {"--top", "N", "Show this many rows (default: 30)",
       [&](Value value) {
         flags.row_count = text::parse_unsigned(value).value_or(0);
         if (flags.row_count == 0)
           throw Error("expected a whole number above 0, but got " + text::quoted(value));
       }},
      switch_flag("--tree", "Show the call tree", flags.as_tree),
      {"--min-percent", "P", "In the tree, add up the callees below this share of the energy (default: 1)",
       [&](Value value) {
         const std::string number = value.substr(0, value.size() - (value.ends_with('%') ? 1 : 0));
         flags.least_share = text::parse_double(number) == 0 ? 0 : parse_positive(number) / 100;
       }},
      {"--write", "LIST",
       "Write these CSV files, with every row, into the profile's folder: methods, calltree, runtime, "
       "evolution, all",
       [&](Value value) { flags.contents = parse_folder_contents(value); }},
      export_json_flag(flags.json_path),
      text_flag("--export-joularjx", "DIR", "Create a folder for JoularJX Reader inside DIR",
                flags.joularjx_folder)};
}

}  // namespace

Command report_command() {
  const auto flags = std::make_shared<workflow::ReportRequest>();
  return {.name = "report",
          .summary = "Show, compare or export a saved result, or merge the ranks of an MPI job",
          .examples =
              "Examples:\n"
              "  joules report --open\n"
              "  joules report joules-results --tree\n"
              "  joules report --by line --process server\n"
              "  joules report joules-results -o report.html -o energy.pb.gz\n"
              "  joules report new-results --against old-results",
          .flags = report_flags(*flags),
          .operands = {"PATH",
                       "A folder of Joules or JoularJX, FOLDER@JOB, a profile.joules, or the JSON of run or "
                       "compare (default: the newest in joules-results)",
                       &flags->paths},
          .run = [flags] { return workflow::execute(*flags); }};
}

}  // namespace joules::cli
