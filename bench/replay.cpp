#include "replay.hpp"

#include <sys/eventfd.h>

#include <filesystem>
#include <map>
#include <thread>

#include "domain/measurement.hpp"
#include "os/system.hpp"
#include "process/child.hpp"
#include "record/sample_pipeline.hpp"
#include "report/terminal/terminal.hpp"
#include "sample/perf_decoder.hpp"
#include "sample/perf_plan.hpp"
#include "sim/perf_ring.hpp"
#include "workflow/results_folder.hpp"

namespace bench {
namespace {

using namespace joules;

constexpr double capture_hz = 4001;
constexpr std::uint64_t usual_locked_limit_bytes = 8 << 20;
constexpr double machine_watts = 400;

sample::PerfPlan default_plan(int cpu_count) {
  return sample::plan_perf({static_cast<std::size_t>(cpu_count), usual_locked_limit_bytes});
}

// All that `joules profile` does with a recording, on a machine of two packages and their DRAM.
class Session {
 public:
  Session(const std::string& folder, std::int64_t period_ns)
      : log_(folder, {}),
        live_files_(log_.folder(), {}, true),
        recording_(
            {.run = {.command = {"replay"}},
             .start_unix_ns = os::unix_ns(),
             .domain_names = {"dram-0", "dram-1", "package-0", "package-1"},
             .profile =
                 profile::Profile{{.sampler = "perf", .period_ns = period_ns, .has_noise_draws = true}}},
            {}, {&log_, &live_files_}),
        builder(recording_, {}, 0) {}

  record::Reading read(std::int64_t end_ns, bool is_last) {
    const double seconds = os::to_seconds(end_ns - end_ns_);
    const double joules = machine_watts * seconds * (1 + 0.03 * std::sin(static_cast<double>(end_ns)));
    all_joules_ += joules;
    record::Reading reading{{.start_ns = end_ns_,
                             .end_ns = end_ns,
                             .joules = joules,
                             .domain_joules = {0.09 * joules, 0.11 * joules, 0.39 * joules, 0.41 * joules}},
                            {},
                            is_last};
    if (is_last || end_ns / os::second_ns != end_ns_ / os::second_ns)
      reading.so_far = measurement(os::to_seconds(end_ns));
    end_ns_ = end_ns;
    return reading;
  }

  /// Returns the size of the log.
  double report() {
    cluster::Result result{std::move(recording_.recording())};
    const std::string failure = workflow::complete_folder(log_, result, {});
    if (!failure.empty() || report::profile_text(result, 10, 120).empty()) throw std::runtime_error(failure);
    sampling = result.profile->sampling;
    const auto bytes = std::filesystem::file_size(log_.folder() + "/" + store::profile_log_name);
    std::filesystem::remove_all(log_.folder());
    return static_cast<double>(bytes);
  }

 private:
  Measurement measurement(double seconds) {
    std::vector<detail::DomainData> domains;
    for (const char* name : {"dram-0", "dram-1", "package-0", "package-1"}) {
      domains.push_back({.name = name,
                         .kind = *name == 'd' ? Kind::dram : Kind::package,
                         .joules = all_joules_ / 4,
                         .quality = Quality::measured,
                         .in_total = true});
    }
    return detail::Access::make(domains, seconds, {}, {});
  }

  workflow::LogSink log_;
  workflow::LiveFiles live_files_;
  record::RecordingBuilder recording_;
  std::int64_t end_ns_ = 0;
  double all_joules_ = 0;

 public:
  record::ProfileBuilder builder;
  profile::Sampling sampling;
};

class ReplayedSampler final : public sample::Sampler, sample::SystemProbe {
 public:
  ReplayedSampler(const Capture& capture, int cpu_count)
      : capture_(capture), plan_(default_plan(cpu_count)), decoder_(period_ns(), false, *this) {
    for (int cpu = 0; cpu < cpu_count; ++cpu)
      decoder_.add_ring(rings_.emplace_back(plan_.ring_bytes).reader());
  }

  const char* name() const override { return "perf"; }
  std::int64_t period_ns() const override { return os::to_ns(1 / plan_.frequency_hz); }
  int descriptor() const override { return wakeups_.descriptor(); }
  std::int64_t rest_ns() const override { return period_ns(); }
  void drain(sample::Batch& batch) override {
    eventfd_t count = 0;
    ::eventfd_read(wakeups_.descriptor(), &count);
    decoder_.decode_until(written_until_ns_, batch);
  }
  void release() override { decoder_.release(os::monotonic_ns()); }
  void stop(sample::Batch& batch) override { drain(batch); }

  /// Stands in for the kernel. After a stall it goes on from the present, as stalled CPUs would.
  void write_until(std::int64_t end_ns, LiveReplay& result) {
    const std::int64_t step_ns = period_ns() / std::ssize(rings_);
    const std::uint64_t watermark_bytes = plan_.ring_bytes / 3;
    std::size_t count = 0;
    for (std::int64_t due_ns = os::monotonic_ns(); due_ns < end_ns; due_ns += step_ns, ++count) {
      const std::int64_t late_ns = os::monotonic_ns() - due_ns;
      if (late_ns < 0) os::sleep_ns(500'000);
      if (late_ns > period_ns() / 2) due_ns += late_ns;
      const auto cpu = static_cast<int>(count % rings_.size());
      sim::PerfRing& ring = rings_[cpu];
      const std::uint64_t marks = ring.written_bytes() / watermark_bytes;
      const sample::Sample& sample = capture_.at(cpu, due_ns);
      ring.sample({capture_.pid, capture_.pid + cpu}, due_ns, sample.registers, sample.stack);
      written_until_ns_ = due_ns;
      if (ring.written_bytes() / watermark_bytes != marks) ::eventfd_write(wakeups_.descriptor(), 1);
    }
    result.offered_hz = static_cast<double>(count);
    for (const sim::PerfRing& ring : rings_) result.lost_records += ring.lost_records();
  }

 private:
  std::vector<sample::Mapping> mappings(int /*pid*/) override { return capture_.mappings; }

  const Capture& capture_;
  sample::PerfPlan plan_;
  std::deque<sim::PerfRing> rings_;
  os::File wakeups_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  sample::PerfDecoder decoder_;
  std::atomic<std::int64_t> written_until_ns_ = 0;
};

double thread_cpu_seconds() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + os::to_seconds(time.tv_nsec);
}

}  // namespace

Capture::Capture(const std::vector<std::string>& command) {
  const process::SignalScope signals;
  process::Child child({.arguments = command});
  const auto sampler =
      sample::start_perf_at_exec(child.pid(), command.front(), capture_hz, sample::probe_perf());
  child.release();
  std::map<int, std::size_t> count_of_pid;
  for (sample::Batch batch; !child.wait_until(os::monotonic_ns() + 2'000'000); batch.clear()) {
    sampler->drain(batch);
    for (const sample::Event& event : batch.events) {
      if (const auto* mapping = std::get_if<sample::Mapping>(&event)) mappings.push_back(*mapping);
      if (const auto* sample = std::get_if<sample::Sample>(&event)) {
        samples.emplace_back(*sample).stack = stacks.emplace_back(sample->stack.begin(), sample->stack.end());
        samples.back().kernel_stack = {};
        if (++count_of_pid[sample->pid] > count_of_pid[pid]) pid = sample->pid;
      }
    }
    sampler->release();
  }
  std::erase_if(mappings, [&](const sample::Mapping& mapping) { return mapping.pid != pid; });
  std::erase_if(samples, [&](const sample::Sample& sample) { return sample.pid != pid; });
  if (samples.size() < 1000) throw std::runtime_error(command.front() + " gave too few samples");
}

const sample::Sample& Capture::at(int thread, std::int64_t time_ns) const {
  const auto step = static_cast<std::uint64_t>(os::to_seconds(time_ns) * capture_hz);
  return samples[(step + static_cast<std::uint64_t>(thread) * 2'654'435'761U) % samples.size()];
}

LiveReplay replay_live(const Capture& capture, int cpu_count, double seconds, const std::string& folder) {
  ReplayedSampler sampler(capture, cpu_count);
  Session session(folder, sampler.period_ns());
  LiveReplay result;
  const std::int64_t cpu_before_ns = os::process_cpu_ns();
  double kernel_seconds = 0;
  record::SamplePipeline pipeline(sampler, session.builder, true);
  const std::int64_t start_ns = os::monotonic_ns();
  const std::int64_t end_ns = start_ns + os::to_ns(seconds);
  pipeline.start(start_ns);
  std::thread kernel([&] {
    sampler.write_until(end_ns, result);
    kernel_seconds = thread_cpu_seconds();
  });
  while (os::monotonic_ns() < end_ns) {
    os::sleep_ns(5 * pipeline.period_ns());
    pipeline.add(session.read(os::monotonic_ns() - start_ns, false));
  }
  kernel.join();
  pipeline.add(session.read(os::monotonic_ns() - start_ns, true));
  session.report();
  result.own_load = (os::to_seconds(os::process_cpu_ns() - cpu_before_ns) - kernel_seconds) / seconds;
  result.offered_hz /= seconds * cpu_count;
  result.kept_hz = static_cast<double>(session.sampling.total) / seconds / cpu_count;
  result.fell_behind = pipeline.fell_behind();
  return result;
}

LongReplay replay_long(const Capture& capture, int thread_count, double seconds, const std::string& folder) {
  constexpr std::int64_t start_ns = os::second_ns;
  const std::int64_t period_ns = os::to_ns(1 / default_plan(thread_count).frequency_hz);
  Session session(folder, period_ns);
  sample::Thinner thinner;
  record::StackWalker walker(2);
  unwind::FileOpener opener;
  sample::Batch batch{{capture.mappings.begin(), capture.mappings.end()}};
  for (std::int64_t now_ns = 0; now_ns < os::to_ns(seconds); batch.clear()) {
    for (const std::int64_t end_ns = now_ns + 5 * period_ns * thinner.stride(); now_ns < end_ns;
         now_ns += period_ns) {
      for (int thread = 0; thread < thread_count; ++thread) {
        const std::int64_t time_ns = start_ns + now_ns + period_ns * thread / thread_count;
        sample::Sample sample = capture.at(thread, time_ns);
        sample.thread = capture.pid + thread;
        sample.user = sample::CpuInterval::around(time_ns, period_ns);
        sample.kernel = {};
        batch.events.emplace_back(sample);
      }
    }
    thinner.thin(batch, start_ns + now_ns);
    record::Delivery delivery{
        .stride = thinner.stride(), .start_ns = start_ns, .complete_until_ns = start_ns + now_ns};
    walker.walk(batch, SIZE_MAX, delivery);
    for (const auto& [file, pid] : delivery.files) opener.open(*file, pid);
    delivery.readings.push_back(session.read(now_ns, now_ns >= os::to_ns(seconds)));
    session.builder.add(delivery);
  }
  const std::int64_t end_ns = os::monotonic_ns();
  session.builder.finish();
  const double log_bytes = session.report();
  return {log_bytes, os::to_seconds(os::monotonic_ns() - end_ns)};
}

}  // namespace bench
