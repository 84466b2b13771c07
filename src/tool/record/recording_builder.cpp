#include "record/recording_builder.hpp"

#include <utility>

#include "domain/measurement.hpp"

namespace joules::record {
namespace {

// Refitting whenever the run has doubled keeps the cost of all these fits to twice that of the last.
constexpr double refit_growth = 2;

}  // namespace

RecordingBuilder::RecordingBuilder(profile::Recording recording, const domain::Context& context, Sinks sinks)
    : recording_(std::move(recording)),
      first_warnings_(recording_.run.warnings),
      sinks_(std::move(sinks)),
      attributor_(
          recording_.method(context),
          recording_.profile ? attribute::keep_all : attribute::keep_twenty_minutes,
          [this] { return recording_.leaf_of_path(); }, std::bind_front(&RecordingBuilder::note_recent, this),
          [this] { return recording_.tasks.kind_of_task(); }) {
  for (Sink* sink : sinks_) sink->begin(recording_);
}

bool RecordingBuilder::add(Reading reading) {
  recording_.run.program_cpu_seconds += reading.window.program_cpu_seconds();
  other_cpu_seconds_ += reading.window.other_cpu_seconds;
  for (Sink* sink : sinks_) sink->attempt([&] { sink->add(recording_, reading.window); });
  attributor_.add(std::move(reading.window));
  return reading.so_far && checkpoint(*reading.so_far, reading.is_last);
}

void RecordingBuilder::note_recent(const attribute::Window& window, const attribute::WindowShares& shares) {
  if (recording_.profile) recent_.add(window, shares);
}

bool RecordingBuilder::checkpoint(const Measurement& so_far, bool is_last) {
  bool has_refitted = is_last;
  profile::Run& run = recording_.run;
  run.measurement = so_far;
  run.warnings = domain::warnings_of(so_far);
  domain::append(run.warnings, first_warnings_);
  tasks_.add_warnings(run.warnings);
  recording_.start_unix_ns = run.context().start_unix_ns;
  if (is_last) {
    recording_.weights = attributor_.finish(true).weights();
    recording_.set_ledger(attributor_.ledger());
  } else if (recording_.profile) {
    if (so_far.seconds() >= refit_seconds_) {
      attributor_.fit();
      refit_seconds_ = refit_growth * so_far.seconds();
      has_refitted = true;
    }
    attributor_.divide();
    run.set_ledger(attributor_.ledger());
  }
  recent_.mark_if_unread(run);
  for (Sink* sink : sinks_) sink->attempt([&] { sink->checkpoint(recording_, recent_); });
  recent_ = {};
  return has_refitted;
}

}  // namespace joules::record
