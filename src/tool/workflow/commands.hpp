// What each command is asked to do. execute() returns its exit status, or throws Error.
#pragma once

#include "compare/analysis.hpp"
#include "import/joularjx_config.hpp"
#include "import/stated_columns.hpp"
#include "profile/selection.hpp"
#include "profile/view.hpp"
#include "record/preparation.hpp"
#include "record/profile_options.hpp"
#include "report/terminal/terminal.hpp"
#include "workflow/trial.hpp"

namespace joules::workflow {

struct RunRequest {
  std::vector<std::string> command;
  record::MeasureOptions measure;
  std::string json_path;
  std::string csv_path;
  std::string timeline_path;
  std::string parent_folder;
  bool is_quiet = false;
};
int execute(const RunRequest& request);

struct ProfileRequest {
  record::ProfileOptions options;
  record::MeasureOptions measure;
  std::string parent_folder = store::default_parent_folder;
  std::string config_path;
  std::string json_path;
  bool opens_page = false;
  /// These fields override a configuration file only if they were given.
  std::optional<double> frequency_hz;
  std::optional<store::FolderContents> contents;
  std::optional<import::Verbosity> verbosity;
};
int execute(ProfileRequest request);

enum class Rows { function, process, thread, module, line };
inline constexpr std::array row_names = {"function", "process", "thread", "module", "line"};

struct ReportRequest {
  std::vector<std::string> paths;
  std::string against_path;
  std::vector<std::string> filters;
  /// Without either of these two, a view has both the CPU's functions and any GPU kernels.
  std::optional<profile::Scope> scope;
  bool is_gpu_scope = false;
  std::size_t row_count = 30;
  std::optional<Rows> by;
  /// The function whose source is shown.
  std::string source_name;
  profile::Selection selection;
  /// They replace the stored amounts of work, unless they are NaN.
  double work = NAN;
  double against_work = NAN;
  bool opens_page = false;
  bool as_tree = false;
  double least_share = 0.01;
  std::vector<std::string> output_paths;
  std::string json_path;
  std::string joularjx_folder;
  /// The CSV files to write into the profile's own folder.
  std::optional<store::FolderContents> contents;
};
int execute(const ReportRequest& request);

struct CompareRequest {
  /// With --from, the templates' commands are the names of files.
  compare::ContenderTemplates templates;
  Protocol protocol;
  record::MeasureOptions measure;
  bool inner = false;
  bool from_files = false;
  import::StatedColumns columns;
  compare::AnalysisOptions analysis;
  std::optional<double> gate_limit;
  report::DisplayUnits units;
  std::string json_path;
  std::string csv_path;
  std::string markdown_path;
  std::string latex_path;
  std::string svg_path;
  std::string runs_path;
  /// All of Joules' own, for the context.
  std::vector<std::string> command_line;
};
int execute(const CompareRequest& request);

struct DoctorRequest {
  std::string json_path;
};
int execute(const DoctorRequest& request);

struct CalibrateRequest {
  std::string path;
  std::string json_path;
  double seconds_per_load = 3;
};
int execute(const CalibrateRequest& request);

struct SelftestRequest {
  std::string json_path;
  double seconds = 60;
};
int execute(const SelftestRequest& request);

}  // namespace joules::workflow
