#include "workflow/trial.hpp"

#include <algorithm>
#include <set>

#include "compare/run_order.hpp"
#include "os/system.hpp"
#include "process/quiet_streams.hpp"
#include "stats/moments.hpp"
#include "text/strings.hpp"
#include "workflow/console.hpp"

namespace joules::workflow {
namespace {

constexpr double least_seconds_per_command = 3;
// Drawing costs the terminal energy, so it is rare while a command is measured.
constexpr std::int64_t redraw_period_ns = 1'000'000'000;

class Runner final : public record::Sink {
 public:
  Runner(const std::vector<compare::Contender>& contenders, const Protocol& protocol,
         const MeasureLaunch& measure, const std::function<void(const TrialProgress&)>& show)
      : contenders_(contenders),
        protocol_(protocol),
        measure_(measure),
        show_(show),
        rounds_(protocol.min_runs),
        turn_seconds_(contenders.size()) {
    result_.trial.interleaved = true;
    for (const compare::Contender& contender : contenders)
      result_.trial.series.push_back({.name = contender.name, .parameters = contender.parameters});
  }

  TrialResult run() {
    until_stopped([&] {
      run_each_once(&compare::Contender::setup, "the setup");
      warm_up();
      run_rounds();
    });
    until_stopped([&] { run_each_once(&compare::Contender::cleanup, "the cleanup"); });
    return std::move(result_);
  }

 private:
  void add(const profile::Recording& /*recording*/, const attribute::Window& /*window*/) override {
    if (os::monotonic_ns() - drawn_ns_ >= redraw_period_ns) draw();
  }

  void until_stopped(const std::function<void()>& steps) {
    TrialStop stop;
    try {
      return steps();
    } catch (const TrialStop& failure) {
      stop = failure;
    } catch (const process::LaunchError& error) {
      stop = {error.exit_status, error.what()};
    } catch (const Error& error) {
      stop = {own_failure_status, error.what()};
    }
    if (!result_.stop) result_.stop = stop;
    if (result_.stop->message != stop.message)
      result_.trial.warnings.push_back({"failed_step", stop.message + stop.error_output});
  }

  static void stop_if_interrupted() {
    if (const int signal = process::SignalScope::received())
      throw process::LaunchError("interrupted", 128 + signal);
  }

  process::Launch launch_of(const std::string& command) const {
    if (protocol_.shell.empty())
      return {.arguments = compare::split_command(command), .user = protocol_.user};
    process::Launch launch{.arguments = protocol_.shell, .user = protocol_.user};
    launch.arguments.push_back(command);
    return launch;
  }

  static void check_end(const std::string& what, int status, const process::QuietStreams& streams,
                        const char* advice) {
    if (status == 0) return;
    stop_if_interrupted();
    const std::string tail = streams.error_tail();
    throw TrialStop{status, what + " failed with exit status " + std::to_string(status) + advice,
                    tail.empty() ? "" : ". Its stderr:" + tail};
  }

  void run_step(const std::string& command, const std::string& role) {
    if (command.empty()) return;
    announce("running " + role);
    process::Launch launch = launch_of(command);
    const process::QuietStreams streams(launch, "", protocol_.show_output);
    process::Child child(launch);
    child.release();
    check_end(role + " " + text::quoted(command), child.wait().exit_status, streams, "");
  }

  void run_each_once(std::string compare::Contender::* step, const std::string& role) {
    std::set<std::string> done;
    for (const compare::Contender& contender : contenders_) {
      if (step == &compare::Contender::setup) stop_if_interrupted();
      if (done.insert(contender.*step).second) run_step(contender.*step, role);
    }
  }

  void cool_down() {
    const std::int64_t end_ns = os::monotonic_ns() + os::to_ns(protocol_.cooldown_seconds);
    while (os::monotonic_ns() < end_ns && process::SignalScope::received() == 0) {
      announce("cooling down");
      process::SignalScope::sleep_until(std::min(end_ns, os::monotonic_ns() + redraw_period_ns));
    }
  }

  profile::Run run_command(const compare::Contender& contender, const std::string& activity) {
    stop_if_interrupted();
    announce(activity + contender.name);
    process::Launch launch = launch_of(contender.command);
    const process::QuietStreams streams(launch, protocol_.input_path, protocol_.show_output);
    profile::Run run = measure_(launch, *this);
    stop_if_interrupted();
    if (!protocol_.ignore_failure) {
      check_end(text::quoted(contender.command), run.exit_status.value_or(0), streams,
                " (--ignore-failure goes on regardless)");
    }
    return run;
  }

  // Whatever the preparation started is concluded, also after a failure or a signal.
  void take_turn(std::size_t index, bool is_counted) {
    const compare::Contender& contender = contenders_[index];
    stop_if_interrupted();
    turn_start_ns_ = os::monotonic_ns();
    run_step(contender.prepare, "the preparation");
    until_stopped([&] {
      if (is_counted && done_runs_ > 0) cool_down();
      const std::int64_t start_ns = os::monotonic_ns();
      profile::Run run = run_command(contender, is_counted ? "" : "warming up: ");
      compare::Series& series = result_.trial.series[index];
      if (is_counted) {
        measured_ns_ += os::monotonic_ns() - start_ns;
        series.add(std::move(run),
                   "run " + std::to_string(series.runs.size() + 1) + " of " + text::quoted(series.name));
      }
    });
    run_step(contender.conclude, "the conclusion");
    const double rest_seconds = is_counted && done_runs_ > 0 ? protocol_.cooldown_seconds : 0;
    turn_seconds_[index].add(os::to_seconds(os::monotonic_ns() - turn_start_ns_) - rest_seconds);
    ++done_runs_;
  }

  void warm_up() {
    for (std::size_t turn = 0; turn < protocol_.warmup_runs * contenders_.size() && !result_.stop; ++turn)
      take_turn(turn % contenders_.size(), false);
  }

  void run_rounds() {
    compare::RunOrder order(contenders_.size(), protocol_.seed);
    for (std::size_t round = 0; round < rounds_ && !result_.stop; ++round) {
      for (const std::size_t index : order.next_round()) {
        if (!result_.stop) take_turn(index, true);
      }
      if (round == 0) plan_rounds();
    }
  }

  void plan_rounds() {
    const double mean_seconds = os::to_seconds(measured_ns_) / static_cast<double>(contenders_.size());
    const double wanted =
        least_seconds_per_command / std::max(1e-6, mean_seconds + protocol_.cooldown_seconds);
    const auto even = 2 * static_cast<std::size_t>(wanted / 2);
    rounds_ = std::clamp(even, protocol_.min_runs, protocol_.max_runs);
  }

  double seconds_left() const {
    stats::Moments typical;
    for (const stats::Moments& turn : turn_seconds_) {
      if (turn.count() > 0) typical.add(turn.mean());
    }
    if (typical.count() == 0) return NAN;
    double seconds = -os::to_seconds(os::monotonic_ns() - turn_start_ns_);
    for (std::size_t index = 0; index < contenders_.size(); ++index) {
      const stats::Moments& turn = turn_seconds_[index];
      seconds += static_cast<double>(protocol_.warmup_runs + rounds_ - turn.count()) *
                     (turn.count() > 0 ? turn : typical).mean() +
                 static_cast<double>(std::min(rounds_, protocol_.warmup_runs + rounds_ - turn.count())) *
                     protocol_.cooldown_seconds;
    }
    return std::max(0.0, seconds);
  }

  void announce(std::string activity) {
    activity_ = std::move(activity);
    draw();
  }

  void draw() {
    drawn_ns_ = os::monotonic_ns();
    show_({done_runs_, (protocol_.warmup_runs + rounds_) * contenders_.size(), seconds_left(), activity_});
  }

  const std::vector<compare::Contender>& contenders_;
  const Protocol& protocol_;
  const MeasureLaunch& measure_;
  const std::function<void(const TrialProgress&)>& show_;
  TrialResult result_;
  std::size_t rounds_;
  /// Warm-up runs count here.
  std::size_t done_runs_ = 0;
  /// The time of each contender's turns, with its steps and without the cooldown.
  std::vector<stats::Moments> turn_seconds_;
  std::int64_t measured_ns_ = 0;
  std::int64_t turn_start_ns_ = 0;
  std::int64_t drawn_ns_ = 0;
  std::string activity_;
};

}  // namespace

TrialResult run_trial(const std::vector<compare::Contender>& contenders, const Protocol& protocol,
                      const MeasureLaunch& measure, const std::function<void(const TrialProgress&)>& show) {
  const process::SignalScope keep_results;
  return Runner(contenders, protocol, measure, show).run();
}

}  // namespace joules::workflow
