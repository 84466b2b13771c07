#pragma once

#include "record/sink.hpp"

namespace joules::record {

struct Reading {
  attribute::Window window;
  /// For a checkpoint: the whole measurement up to the window's end.
  std::optional<Measurement> so_far;
  bool is_last = false;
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

 private:
  void note_recent(const attribute::Window& window, const attribute::WindowShares& shares);
  bool checkpoint(const Measurement& so_far, bool is_last);

  profile::Recording recording_;
  domain::Warnings first_warnings_;
  Sinks sinks_;
  attribute::Attributor attributor_;
  Recent recent_;
  double refit_seconds_ = 0;
};

}  // namespace joules::record
