#include "meter/launcher.hpp"

#include "os/system.hpp"
#include "text/number.hpp"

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
  const VariableNames step = {"SLURM_STEP_ID", "SLURM_STEPID"};
  if (first_variable(step).empty() ? first_variable({"ENVIRONMENT"}) == "BATCH" : !whole_variable(step))
    return true;
  // The tasks of an srun inherit this from the shell that it was typed in, but not the shell's terminal.
  if (first_variable({"SLURM_PTY_PORT"}).empty() || whole_variable({"SLURM_PROCID"}) != 0) return false;
  return os::has_terminal() || whole_variable({"SLURM_STEP_NUM_TASKS"}).value_or(1) == 1;
}

// torchrun's name for a run is "none" unless the user gives one.
std::optional<domain::Rank> torchrun_rank() {
  const std::string run = first_variable({"TORCHELASTIC_RUN_ID"});
  if (run.empty()) return std::nullopt;
  return rank_from("torchrun", "RANK", {"WORLD_SIZE"}, run == "none" ? slurm_step() : run);
}

// PALS often does not tell how many ranks there are.
std::optional<domain::Rank> pals_rank() {
  const std::string job = first_variable({"PALS_APID"});
  if (auto rank = rank_from("PALS", "PALS_RANKID", {"PALS_NRANKS", "PMI_SIZE"}, job)) return rank;
  const std::optional<int> number = whole_variable({"PALS_RANKID"});
  if (!number || *number == domain::max_rank_count) return std::nullopt;
  return domain::Rank{.launcher = "PALS", .job = job, .number = *number, .count = domain::unknown_rank_count};
}

// The innermost launcher comes first, since its ranks inherit the variables of the one that started it.
std::optional<domain::Rank> rank_of_launcher() {
  if (auto rank = torchrun_rank()) return rank;
  if (auto rank = rank_from("Open MPI", "OMPI_COMM_WORLD_RANK", {"OMPI_COMM_WORLD_SIZE"},
                            first_variable({"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"})))
    return rank;
  const std::string pmi_job = first_variable({"I_MPI_HYDRA_UUID", "PMI_JOBID", "FLUX_JOB_ID", "PALS_APID"});
  if (auto rank = rank_from("PMI", "PMI_RANK", {"PMI_SIZE"}, pmi_job.empty() ? slurm_step() : pmi_job))
    return rank;
  if (auto rank = rank_from("Flux", "FLUX_TASK_RANK", {"FLUX_JOB_SIZE"}, first_variable({"FLUX_JOB_ID"})))
    return rank;
  auto task = rank_from("Slurm", "SLURM_PROCID", {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS", "SLURM_NPROCS"},
                        slurm_step());
  if (task && !is_slurm_shell()) return task;
  // Slurm on a Cray may give the variables of PALS to any step, an interactive shell's too.
  return first_variable({"SLURM_STEP_ID", "SLURM_STEPID"}).empty() ? pals_rank() : std::nullopt;
}

}  // namespace

std::optional<domain::Rank> find_rank() {
  std::optional<domain::Rank> rank = rank_of_launcher();
  if (!rank) return rank;
  rank->job = rank->job.empty() ? domain::unnamed_job : domain::safe_in_file_name(rank->job);
  rank->host = os::host_name();
  rank->allotted_cpus = whole_variable({"SLURM_CPUS_ON_NODE"}).value_or(0);
  rank->unix_ns = os::unix_ns();
  rank->monotonic_ns = os::monotonic_ns();
  return rank;
}

}  // namespace joules::meter
