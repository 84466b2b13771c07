// One measured run of a command, as a value.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "attribute/ledger.hpp"
#include "domain/context.hpp"
#include "domain/rank.hpp"
#include "joules/joules.hpp"
#include "profile/task_rows.hpp"

namespace joules::profile {

/// Idle power, measured before the command.
struct Baseline {
  /// Of all domains in the total, and half the width of its 95 % interval.
  double watts = 0;
  double margin_watts = 0;
  /// The idle power of the CPU and DRAM alone.
  double cpu_watts = 0;
  bool noisy = false;
};

/// A process that was named by --pid, or one that is not the program's.
struct NamedProcess {
  int pid = 0;
  std::string name;
  /// Only for one of the others: its CPU time, and by that its share of their energy.
  double cpu_seconds = 0;
  double joules = 0;
};

struct Run {
  std::vector<std::string> command;
  /// 128 + N after signal N. Nothing if the program ran on, or was not our child.
  std::optional<int> exit_status;
  /// A signal ended the program. An exit status such as 130 does not prove that.
  bool was_killed = false;
  Measurement measurement;
  /// It came from a table that does not say which domains were in the total.
  bool is_total_inferred = false;
  /// The CPU's entries are NaN if no CPU domain has a value.
  attribute::Ledger ledger;
  /// Half the width of the 95 % interval of ledger.program. NaN if the share was not fitted.
  double program_margin_joules = NAN;
  double program_cpu_seconds = 0;
  std::optional<Baseline> baseline;
  /// NaN where not given.
  double work = NAN;
  double carbon_grams_per_kwh = NAN;
  /// The measurement's warnings, followed by the run's own.
  domain::Warnings warnings;
  /// If it is one rank of a job. The measurement is then of its whole node.
  std::optional<domain::Rank> rank;
  /// If there are any, these and their descendants are the program.
  std::vector<NamedProcess> attached;
  /// `command` then only drove them. Otherwise it is the first one's own.
  bool is_driven = false;
  /// Nothing if processes were not told apart.
  std::optional<TaskRows> processes;
  /// The few that ran longest.
  std::vector<NamedProcess> other_processes;

  bool has_failed() const { return exit_status.value_or(0) != 0; }
  /// Other processes took so much that the program's share is in doubt.
  bool was_machine_busy() const {
    return ledger.other > 0.25 * ledger.program && ledger.other > 0.1 * measurement.joules();
  }
  /// What its folder is named after.
  std::string program_name() const;
  /// The measurement's context, with the baseline added.
  domain::Context context() const;
  /// The total less idle power, and half the width of its 95 % interval; NaN without a baseline.
  double net_joules() const;
  double net_margin_joules() const;
  double carbon_grams() const;
  /// That of the CPU and DRAM domains, of which the program's share is a part.
  Quality program_quality() const;
  /// Takes the ledger, with NaN for what the measurement does not have.
  void set_ledger(const attribute::Ledger& counted);
};

}  // namespace joules::profile
