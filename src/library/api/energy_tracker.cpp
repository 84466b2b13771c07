// libCPP_Joules: the interfaces and output of CPPJoules and its fork, on top of the public Meter.
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <mutex>
#include <optional>
#include <set>
#include <system_error>

#include "cppJoules.h"
#include "cppjoules/cppjoules.hpp"
#include "domain/catalogue.hpp"
#include "joules/joules.hpp"
#include "os/path.hpp"

namespace {

using Columns = std::vector<std::pair<std::string, std::string>>;

void complain(const std::string& message) { std::fputs(("joules: " + message + "\n").c_str(), stderr); }

// A program that measures in a loop would otherwise bury its own output.
void complain_once(const std::string& message) {
  static std::mutex mutex;
  static auto* const said = new std::set<std::string>;
  const std::lock_guard lock(mutex);
  if (said->size() < 100 && said->insert(message).second) complain(message);
}

std::optional<joules::Meter> try_meter() {
  try {
    return std::optional<joules::Meter>(std::in_place);
  } catch (const joules::Error& error) {
    complain_once(error.what());
    return std::nullopt;
  }
}

std::string to_text(double value, int decimals) {
  std::array<char, 400> digits;
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value,
                                       std::chars_format::fixed, decimals)
                             .ptr};
}

// Neither interface has room for a quality, and a lower bound would pass for the value.
std::optional<double> in_tracker_units(const joules::Domain& domain) {
  if (std::isnan(domain.joules()) || domain.quality() == joules::Quality::incomplete) return std::nullopt;
  return domain.joules() * joules::domain::family_of(domain.name()).csv_units_per_joule;
}

Columns to_columns(const joules::Measurement& measurement) {
  Columns columns = {{"Time", to_text(measurement.seconds(), 9)}};
  for (const joules::Domain& domain : measurement.domains()) {
    // A reader of the file could not tell that this GPU is another job's, and would miss it in the total.
    if (domain.kind() == joules::Kind::gpu && !domain.in_total() && std::isnan(domain.joules())) continue;
    const std::optional<double> value = in_tracker_units(domain);
    columns.emplace_back(domain.name(), value ? to_text(*value, 0) : "N/A");
  }
  return columns;
}

cppjoules::Capability capability_of(const joules::Domain& unstarted) {
  // Any other reason is a fault of the domain. A trial interval would be counted by `joules compare --inner`.
  if (unstarted.reason() != joules::domain::never_started_reason) return cppjoules::NONE;
  if (unstarted.name() == joules::domain::estimated_cpu.stem) return cppjoules::NONE;
  if (unstarted.kind() == joules::Kind::package) return cppjoules::CPU_PROFILE;
  if (unstarted.kind() == joules::Kind::dram) return cppjoules::RAM_PROFILE;
  return unstarted.kind() == joules::Kind::gpu ? cppjoules::GPU_PROFILE : cppjoules::NONE;
}

struct Tracking {
  struct Values {
    std::optional<joules::Meter> meter = try_meter();
    bool running = false;
    bool has_new_interval = false;
    Columns columns;
  };

  Values copy() {
    const std::lock_guard lock(mutex);
    return values;
  }

  void start() {
    const std::lock_guard lock(mutex);
    if (values.running) {
      complain_once("start() ignored: the tracker is already started; nested regions need a tracker each");
      return;
    }
    values.running = true;
    if (values.meter) values.meter->start();
  }

  void stop() {
    const std::lock_guard lock(mutex);
    if (!values.running) {
      complain_once("stop() ignored: the tracker is not started");
      return;
    }
    if (values.meter) values.meter->stop();
    values.running = false;
    values.has_new_interval = true;
  }

  // The caller holds the mutex.
  bool may_calculate() const {
    if (!values.running && values.has_new_interval) return true;
    complain_once(values.running
                      ? "calculate_energy() ignored: call stop() first"
                      : "calculate_energy() ignored: there is no new start() and stop() to add up");
    return false;
  }

  Columns calculated_columns(const char* caller) {
    const std::lock_guard lock(mutex);
    if (!values.columns.empty()) return values.columns;
    complain(std::string(caller) + " has no result: call start(), stop() and calculate_energy() first");
    return {{"Time", "N/A"}};
  }

  std::mutex mutex;
  Values values;
};

}  // namespace

struct EnergyTracker::State : Tracking {};

EnergyTracker::State* EnergyTracker::new_state() { return new State; }

EnergyTracker::EnergyTracker(const EnergyTracker& other)
    : state_(new State{{.values = other.state_->copy()}}) {}

EnergyTracker& EnergyTracker::operator=(const EnergyTracker& other) {
  if (this != &other) {
    EnergyTracker copy(other);
    std::swap(state_, copy.state_);
  }
  return *this;
}

EnergyTracker::~EnergyTracker() { delete state_; }

void EnergyTracker::start() { state_->start(); }

void EnergyTracker::stop() { state_->stop(); }

void EnergyTracker::calculate_energy() {
  const std::lock_guard lock(state_->mutex);
  State::Values& values = state_->values;
  if (!state_->may_calculate()) return;
  values.has_new_interval = false;
  if (!values.meter) return;
  const joules::Measurement measurement = values.meter->result();
  for (const std::string& warning : measurement.warnings()) complain_once(warning);
  values.columns = to_columns(measurement);
  values.meter = try_meter();
}

void EnergyTracker::print_energy() {
  std::string lines;
  for (const auto& [name, value] : state_->calculated_columns("print_energy()"))
    lines += name + " " + value + "\n";
  std::cout << lines;
}

void EnergyTracker::save_csv(const std::string& path) {
  std::string header;
  std::string row;
  for (const auto& [name, value] : state_->calculated_columns("save_csv()")) {
    header += name + ",";
    row += value + ",";
  }
  const std::string content = header + "\n" + row + "\n";
  std::ofstream file(joules::os::to_path(path));
  file << content;
  file.close();
  if (file) return;
  complain("cannot write '" + path + "': " + std::generic_category().message(errno) +
           "; choose a path in a folder that exists and that you may write to. The result was:\n" + header +
           "\n" + row);
}

struct cppjoules::EnergyTracker::State : Tracking {};

cppjoules::EnergyTracker::State* cppjoules::EnergyTracker::new_state() { return new State; }

cppjoules::EnergyTracker::EnergyTracker(const EnergyTracker& other)
    : state_(new State{{.values = other.state_->copy()}}) {}

cppjoules::EnergyTracker& cppjoules::EnergyTracker::operator=(const EnergyTracker& other) {
  if (this != &other) {
    EnergyTracker copy(other);
    std::swap(state_, copy.state_);
  }
  return *this;
}

cppjoules::EnergyTracker::~EnergyTracker() { delete state_; }

void cppjoules::EnergyTracker::start() { state_->start(); }

void cppjoules::EnergyTracker::stop() { state_->stop(); }

cppjoules::TrackerResults cppjoules::EnergyTracker::calculate_energy() const noexcept {
  const std::lock_guard lock(state_->mutex);
  if (!state_->may_calculate() || !state_->values.meter) return {};
  const joules::Measurement measurement = state_->values.meter->result();
  for (const std::string& warning : measurement.warnings()) complain_once(warning);
  const std::chrono::duration<double> time(measurement.seconds());
  TrackerResults results{.time = std::chrono::duration_cast<std::chrono::milliseconds>(time)};
  for (const joules::Domain& domain : measurement.domains()) {
    if (const auto value = in_tracker_units(domain)) results.energy[domain.name()] = std::llround(*value);
  }
  return results;
}

cppjoules::Capability cppjoules::EnergyTracker::getCapabilities() const {
  const std::optional<joules::Meter> unstarted = try_meter();
  if (!unstarted) return NONE;
  const joules::Measurement measurement = unstarted->result();
  unsigned bits = 0;
  for (const joules::Domain& domain : measurement.domains()) bits |= capability_of(domain);
  return static_cast<Capability>(bits);
}
