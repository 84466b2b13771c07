#pragma once

#include "process/tree_account.hpp"
#include "record/sink.hpp"
#include "record/task_tracker.hpp"

namespace joules::record {

struct Reading {
  attribute::Window window;
  /// For a checkpoint: the whole measurement up to the window's end.
  std::optional<Measurement> so_far;
  bool is_last = false;
  /// For a checkpoint of processes that were attached to: what their clocks have counted since the previous.
  std::vector<process::ProcessUse> clocked;
};

/// Takes windows with their activities to the attributor and the sinks.
class RecordingBuilder {
 public:
  /// The run's warnings stay, after those of the measurement.
  RecordingBuilder(profile::Recording recording, const domain::Context& context, Sinks sinks);
  RecordingBuilder(const RecordingBuilder&) = delete;
  RecordingBuilder& operator=(const RecordingBuilder&) = delete;

  /// After the last reading, the recording has its final weights, and the ledger that they and earlier ones
  /// gave. True if this reading led to a new fit.
  bool add(Reading reading);
  profile::Recording& recording() { return recording_; }
  TaskTracker& tasks() { return tasks_; }
  double other_cpu_seconds() const { return other_cpu_seconds_; }
  const Sinks& sinks() const { return sinks_; }

 private:
  void note_recent(const attribute::Window& window, const attribute::WindowShares& shares);
  bool checkpoint(const Measurement& so_far, bool is_last);

  profile::Recording recording_;
  domain::Warnings first_warnings_;
  Sinks sinks_;
  TaskTracker tasks_{recording_.tasks};
  double other_cpu_seconds_ = 0;
  attribute::Attributor attributor_;
  Recent recent_;
  double refit_seconds_ = 0;
};

}  // namespace joules::record
