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
// Up to here the pipe that keeps standard error is written to so seldom that its cost is taken for none.
constexpr double quiet_error_bytes = 4096;
constexpr double quiet_error_bytes_per_second = 10'000;

class Runner final : public record::Sink {
 public:
  Runner(const std::vector<compare::Contender>& contenders, const Protocol& protocol,
         const compare::AnalysisOptions& analysis, const TrialHooks& hooks)
      : contenders_(contenders),
        protocol_(protocol),
        hooks_(hooks),
        rounds_(protocol.min_runs),
        turn_seconds_(contenders.size()),
        is_loud_(contenders.size()) {
    result_.trial.interleaved = true;
    result_.trial.invocation.seed = protocol.seed;
    for (const compare::Contender& contender : contenders) {
      result_.trial.series.push_back(
          {.name = contender.name, .side = contender.side, .parameters = contender.parameters});
    }
    groups_ = compare::plan_study(result_.trial.series, analysis.within).groups;
    if (analysis.within.empty() || protocol.is_min_runs_given) return;
    const std::size_t test_count =
        (contenders.size() - groups_.size()) * std::max<std::size_t>(1, analysis.more_metrics.size());
    rounds_ = std::min(compare::rounds_for_study(test_count), protocol.max_runs);
  }

  TrialResult run() {
    until_stopped([&] {
      run_each_once(&compare::Contender::setup, "the setup");
      warm_up();
      run_rounds();
    });
    round_ = 0;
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
      stop = {process::own_failure_status, error.what()};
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
    process::Launch launch{.arguments = protocol_.shell,
                           .environment = {{"JOULES_RUN", std::to_string(round_)}},
                           .user = protocol_.user};
    launch.arguments.push_back(command);
    if (protocol_.shell.empty()) launch.arguments = compare::split_command(command);
    return launch;
  }

  static TrialStop stop_for(const std::string& what, int status, process::QuietStreams& streams,
                            const char* advice) {
    const std::string tail = streams.error_tail();
    return {status, what + " failed with exit status " + std::to_string(status) + advice,
            tail.empty() ? "" : ". Its stderr:" + tail};
  }

  void run_step(const compare::Contender& contender, const std::string& command, const std::string& role) {
    if (command.empty()) return;
    announce("running " + role);
    process::Launch launch = launch_of(command);
    process::QuietStreams streams(
        launch, {.output = contender.output == process::inherited_output ? contender.output : ""});
    process::Child child(launch);
    child.release();
    const int status = child.wait().exit_status;
    if (status == 0) return;
    stop_if_interrupted();
    throw stop_for(role + " " + text::quoted(command), status, streams, "");
  }

  void run_each_once(std::string compare::Contender::* step, const std::string& role) {
    std::set<std::string> done;
    for (const compare::Contender& contender : contenders_) {
      if (step == &compare::Contender::setup) stop_if_interrupted();
      if (done.insert(contender.*step).second) run_step(contender, contender.*step, role);
    }
  }

  void cool_down() {
    const std::int64_t end_ns = os::monotonic_ns() + os::to_ns(protocol_.cooldown_seconds);
    while (os::monotonic_ns() < end_ns && process::SignalScope::received() == 0) {
      announce("cooling down");
      process::SignalScope::sleep_until(std::min(end_ns, os::monotonic_ns() + redraw_period_ns));
    }
  }

  // Standard error is kept for a failure. If a command writes so much of it that this shows in its energy,
  // it is dropped from then on, as standard output is.
  bool turns_loud(std::size_t index, process::QuietStreams& streams, double seconds) {
    const auto bytes = static_cast<double>(streams.error_bytes());
    if (bytes <= quiet_error_bytes + quiet_error_bytes_per_second * seconds) return false;
    is_loud_[index] = true;
    return true;
  }

  // Returns false if the run has to be made again.
  bool run_command(std::size_t index) {
    const compare::Contender& contender = contenders_[index];
    compare::Series& series = result_.trial.series[index];
    stop_if_interrupted();
    announce((round_ > 0 ? "" : "warming up: ") + contender.name);
    process::Launch launch = launch_of(contender.command);
    process::QuietStreams streams(launch, {protocol_.input_path, contender.output, !is_loud_[index]});
    const std::int64_t start_ns = os::monotonic_ns();
    profile::Run run = hooks_.measure(launch, *this);
    const std::int64_t elapsed_ns = os::monotonic_ns() - start_ns;
    stop_if_interrupted();
    const int status = run.exit_status.value_or(0);
    const bool was_dropped = is_loud_[index];
    if (turns_loud(index, streams, os::to_seconds(elapsed_ns)) && status == 0 && round_ > 0) {
      result_.trial.warnings.push_back(
          {"repeated_run", text::quoted(series.name) + " writes much to stderr, so its run " +
                               std::to_string(round_) +
                               " was made again with stderr discarded; --warmup avoids the extra run"});
      return false;
    }
    if (round_ > 0) hooks_.keep(series, {index + 1, round_, ++counted_runs_}, run);
    if (status != 0 && !protocol_.ignore_failure) {
      result_.trial.was_stopped_by_a_run = true;
      TrialStop stop = stop_for(text::quoted(contender.command), status, streams,
                                " (--ignore-failure goes on regardless)");
      if (was_dropped) stop.error_output = ". Its stderr was too long to keep; see it with --show-output";
      throw TrialStop(std::move(stop));
    }
    if (round_ == 0) return true;
    measured_ns_ += elapsed_ns;
    series.add(std::move(run), "run " + std::to_string(round_) + " of " + text::quoted(series.name));
    return true;
  }

  // Whatever the preparation started is concluded, also after a failure or a signal.
  void take_turn(std::size_t index) {
    const compare::Contender& contender = contenders_[index];
    const bool rests = round_ > 0 && done_runs_ > 0;
    for (bool is_done = false; !is_done && !result_.stop;) {
      stop_if_interrupted();
      turn_start_ns_ = os::monotonic_ns();
      run_step(contender, contender.prepare, "the preparation");
      until_stopped([&] {
        if (rests || (round_ > 0 && is_loud_[index])) cool_down();
        is_done = run_command(index);
      });
      run_step(contender, contender.conclude, "the conclusion");
    }
    turn_seconds_[index].add(os::to_seconds(os::monotonic_ns() - turn_start_ns_) -
                             (rests ? protocol_.cooldown_seconds : 0));
    ++done_runs_;
  }

  void warm_up() {
    for (std::size_t turn = 0; turn < protocol_.warmup_runs * contenders_.size() && !result_.stop; ++turn)
      take_turn(turn % contenders_.size());
  }

  void run_rounds() {
    compare::RunOrder order(groups_, protocol_.seed);
    for (round_ = 1; round_ <= rounds_ && !result_.stop; ++round_) {
      for (const std::size_t index : order.next_round()) {
        if (!result_.stop) take_turn(index);
      }
      if (round_ == 1) plan_rounds();
    }
  }

  void plan_rounds() {
    const double mean_seconds = os::to_seconds(measured_ns_) / static_cast<double>(contenders_.size());
    const double wanted =
        least_seconds_per_command / std::max(1e-6, mean_seconds + protocol_.cooldown_seconds);
    const auto even = 2 * static_cast<std::size_t>(wanted / 2);
    rounds_ = std::clamp(even, rounds_, protocol_.max_runs);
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
    hooks_.show(
        {done_runs_, (protocol_.warmup_runs + rounds_) * contenders_.size(), seconds_left(), activity_});
  }

  const std::vector<compare::Contender>& contenders_;
  const Protocol& protocol_;
  const TrialHooks& hooks_;
  TrialResult result_;
  std::vector<compare::Group> groups_;
  std::size_t rounds_;
  /// It is 0 during the setup, the warm-up and the cleanup.
  std::size_t round_ = 0;
  std::size_t counted_runs_ = 0;
  /// Warm-up runs count here.
  std::size_t done_runs_ = 0;
  /// The time of each contender's turns, with its steps and without the cooldown.
  std::vector<stats::Moments> turn_seconds_;
  std::vector<bool> is_loud_;
  std::int64_t measured_ns_ = 0;
  std::int64_t turn_start_ns_ = 0;
  std::int64_t drawn_ns_ = 0;
  std::string activity_;
};

}  // namespace

TrialResult run_trial(const std::vector<compare::Contender>& contenders, const Protocol& protocol,
                      const compare::AnalysisOptions& analysis, const TrialHooks& hooks) {
  const process::SignalScope keep_results;
  return Runner(contenders, protocol, analysis, hooks).run();
}

}  // namespace joules::workflow
