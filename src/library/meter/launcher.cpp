#include "meter/launcher.hpp"

#include "os/system.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::meter {
namespace {

using VariableNames = std::initializer_list<const char*>;

std::string first_variable(VariableNames names) {
  for (const char* name : names) {
    if (std::string value = os::environment(name).value_or(""); !value.empty()) return value;
  }
  return "";
}

std::optional<int> whole_variable(VariableNames names) {
  const auto value = text::parse_unsigned(first_variable(names));
  return value && *value <= domain::max_rank_count ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

std::optional<domain::Rank> rank_from(const char* launcher, const char* number_name,
                                      VariableNames count_names, const std::string& job) {
  const std::optional<int> number = whole_variable({number_name});
  const std::optional<int> count = whole_variable(count_names);
  if (!number || !count || *number >= *count) return std::nullopt;
  return domain::Rank{.launcher = launcher, .job = job, .number = *number, .count = *count};
}

// Such as 1234.0, as sacct shows it. The batch script's and the interactive step have no number of their own.
std::string slurm_step() {
  const std::string job = first_variable({"SLURM_JOB_ID", "SLURM_JOBID"});
  const std::optional<int> step = whole_variable({"SLURM_STEP_ID", "SLURM_STEPID"});
  return job.empty() || !step ? job : job + "." + std::to_string(*step);
}

// A batch script and an interactive shell have the variables of task 0, and are no task.
bool is_slurm_shell() {
  if (!first_variable({"SLURM_PTY_PORT"}).empty()) return true;
  const VariableNames step = {"SLURM_STEP_ID", "SLURM_STEPID"};
  return first_variable(step).empty() ? first_variable({"ENVIRONMENT"}) == "BATCH" : !whole_variable(step);
}

// An MPI launcher comes first: inside an allocation, its ranks inherit the Slurm variables of its daemons.
std::optional<domain::Rank> rank_of_launcher() {
  if (auto rank = rank_from("Open MPI", "OMPI_COMM_WORLD_RANK", {"OMPI_COMM_WORLD_SIZE"},
                            first_variable({"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"})))
    return rank;
  const std::string pmi_job = first_variable({"I_MPI_HYDRA_UUID", "PMI_JOBID"});
  if (auto rank = rank_from("PMI", "PMI_RANK", {"PMI_SIZE"}, pmi_job.empty() ? slurm_step() : pmi_job))
    return rank;
  if (is_slurm_shell()) return std::nullopt;
  return rank_from("Slurm", "SLURM_PROCID", {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS", "SLURM_NPROCS"},
                   slurm_step());
}

}  // namespace

std::optional<domain::Rank> find_rank() {
  std::optional<domain::Rank> rank = rank_of_launcher();
  if (!rank) return rank;
  rank->job = rank->job.empty() ? "job" : domain::safe_in_file_name(rank->job);
  rank->host = os::host_name();
  rank->allotted_cpus = whole_variable({"SLURM_CPUS_ON_NODE"}).value_or(0);
  rank->unix_ns = os::unix_ns();
  rank->monotonic_ns = os::monotonic_ns();
  return rank;
}

}  // namespace joules::meter
