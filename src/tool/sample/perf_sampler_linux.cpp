// Samples from outside the program, through perf_event_open on the CPU clock.
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <set>

#include "joules/joules.hpp"
#include "os/system.hpp"
#include "process/proc.hpp"
#include "sample/mappings.hpp"
#include "sample/perf_decoder.hpp"
#include "sample/perf_plan.hpp"
#include "sample/sampler.hpp"
#include "text/cpu_list.hpp"
#include "text/strings.hpp"

namespace joules::sample {
namespace {

// The clocks of so many CPUs without a ring are read at each drain.
constexpr std::size_t watched_cpus_per_drain = 16;
constexpr std::size_t most_rings_without_a_rest = 8;
// A record may be stamped a moment before it appears in its ring.
constexpr std::int64_t publication_delay_ns = 500'000;

perf_event_attr describe_event(std::int64_t period_ns, bool sees_kernel) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_CPU_CLOCK;
  event.sample_period = period_ns;
  event.sample_type = perf_sample_type | (sees_kernel ? PERF_SAMPLE_CALLCHAIN : 0);
  event.exclude_callchain_user = 1;
  event.sample_regs_user = architecture.perf_registers;
  event.sample_stack_user = sample_record_bytes;
  event.exclude_kernel = sees_kernel ? 0 : 1;
  event.clockid = CLOCK_MONOTONIC;
  event.disabled = event.inherit = event.exclude_hv = event.use_clockid = event.sample_id_all =
      event.watermark = 1;
  event.mmap = event.mmap2 = event.comm = event.comm_exec = event.task = event.context_switch = 1;
  return event;
}

os::File open_event(const perf_event_attr& event, int thread, int cpu) {
  return os::File(
      static_cast<int>(::syscall(SYS_perf_event_open, &event, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

[[noreturn]] void refuse(int thread, int error) {
  const std::string fix = error == EMFILE  ? "raise `ulimit -n`"
                          : error == ESRCH ? "check the process id"
                                           : "profile a process of your own, or run Joules with sudo";
  throw Error("cannot sample process " + std::to_string(thread) + ": " + os::describe_error(error) + "; " +
              fix);
}

bool raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max) return false;
  limit.rlim_cur = limit.rlim_max;
  return ::setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

// There is an event for each CPU, and after attaching one for each thread and CPU.
os::File open_one_of_many(const perf_event_attr& event, int thread, int cpu) {
  os::File file = open_event(event, thread, cpu);
  if (file.open_error() != EMFILE || !raise_descriptor_limit()) return file;
  return open_event(event, thread, cpu);
}

struct Job {
  /// The processes that were named come first, and then their descendants.
  std::vector<std::pair<int, std::vector<int>>> processes;
  /// Empty unless the first process is held before its exec of this.
  std::string program;

  std::set<int> allowed_cpus() const {
    std::set<int> cpus;
    for (const auto& [pid, threads] : processes) {
      for (const int thread : threads) cpus.merge(process::read_allowed_cpus(thread));
    }
    return cpus;
  }
};

class PerfSampler final : public Sampler, SystemProbe {
 public:
  PerfSampler(Job job, std::optional<double> frequency_hz, bool sees_kernel)
      : job_(std::move(job)), wakeups_(::epoll_create1(EPOLL_CLOEXEC)) {
    const std::set<int> allowed = job_.allowed_cpus();
    if (allowed.empty()) refuse(first_pid(), ESRCH);
    budget_ = {allowed.size(), process::locked_memory_limit_bytes(), frequency_hz};
    for (plan_ = plan_perf(budget_); !open_rings(allowed, sees_kernel);
         plan_ = plan_perf(budget_, plan_.ring_bytes / 2)) {
      if (plan_.ring_bytes == smallest_ring_bytes) throw NoLockedMemory();
    }
    // A program may bind itself to other CPUs. Until it does, they need no locked memory.
    for (const int cpu : text::parse_cpu_list(os::read_file("/sys/devices/system/cpu/online").value_or(""))) {
      if (!allowed.contains(cpu)) add_cpu(cpu);
    }
    if (!job_.program.empty()) return;
    for (auto& [pid, threads] : job_.processes)
      std::erase_if(threads, [&](int thread) { return thread != first_pid() && !add_thread(thread); });
    switch_all(PERF_EVENT_IOC_ENABLE);
  }

  const char* name() const override { return "perf"; }
  std::int64_t period_ns() const override { return static_cast<std::int64_t>(event_.sample_period); }
  int descriptor() const override { return wakeups_.descriptor(); }
  std::int64_t rest_ns() const override { return ring_count_ > most_rings_without_a_rest ? period_ns() : 0; }
  bool uses_up_locked_memory() const override {
    return budget_.locked_limit_bytes && locked_bytes_ >= *budget_.locked_limit_bytes;
  }
  bool has_followed_to_other_cpus() const override { return ring_count_ > budget_.cpu_count; }

  void drain(Batch& batch) override {
    for (const auto& [pid, threads] : std::exchange(job_.processes, {})) {
      if (job_.program.empty()) decoder_->add_process(pid, threads, batch);
    }
    std::array<epoll_event, 256> ready;
    ::epoll_wait(wakeups_.descriptor(), ready.data(), ready.size(), 0);
    watch_other_cpus(watched_cpus_per_drain);
    decoder_->decode_until(os::monotonic_ns() - publication_delay_ns, batch);
  }

  void release() override { decoder_->release(os::monotonic_ns()); }

  void stop(Batch& batch) override {
    switch_all(PERF_EVENT_IOC_DISABLE);
    watch_other_cpus(cpus_.size());
    const std::int64_t end_ns = os::monotonic_ns();
    drain(batch);
    decoder_->decode_until(end_ns, batch);
    // The kernel drops the events of such a program before its exec would have enabled them.
    if (!job_.program.empty() && !decoder_->has_seen_a_record() && cpu_ns_in_all() == 0)
      batch.dropped_programs.push_back(job_.program);
  }

 private:
  struct Cpu {
    int number = 0;
    /// The first owns the ring, and the others write into it.
    std::vector<os::File> events;
    /// The program had not run here by this time.
    std::int64_t unused_until_ns = os::monotonic_ns();
  };

  int first_pid() const { return job_.processes.front().first; }

  bool add_cpu(int number) {
    os::File file = open_one_of_many(event_, first_pid(), number);
    if (file.open_error() == ENODEV) return false;  // offline
    if (!file) refuse(first_pid(), file.open_error());
    cpus_.emplace_back(Cpu{number}).events.push_back(std::move(file));
    return true;
  }

  bool open_rings(const std::set<int>& allowed, bool sees_kernel) {
    event_ = describe_event(os::to_ns(1 / plan_.frequency_hz), sees_kernel);
    event_.enable_on_exec = job_.program.empty() ? 0 : 1;
    event_.wakeup_watermark = static_cast<std::uint32_t>(plan_.ring_bytes / 3);
    decoder_.emplace(period_ns(), sees_kernel, static_cast<SystemProbe&>(*this), sees_kernel);
    cpus_.clear();
    ring_count_ = locked_bytes_ = 0;
    for (const int number : allowed) {
      if (!add_cpu(number)) continue;
      PerfRing ring(cpus_.back().events.front(), plan_.ring_bytes);
      if (!ring) return false;
      decoder_->add_ring(std::move(ring));
      connect_next_ring(plan_.ring_bytes);
    }
    return true;
  }

  void connect_next_ring(std::size_t bytes) {
    locked_bytes_ += bytes;
    const std::vector<os::File>& events = cpus_[ring_count_++].events;
    // Edge-triggered, because an event whose thread has ended stays readable for good.
    epoll_event wanted{.events = EPOLLIN | EPOLLET};
    ::epoll_ctl(wakeups_.descriptor(), EPOLL_CTL_ADD, events.front().descriptor(), &wanted);
    for (const os::File& other : std::span(events).subspan(1))
      ::ioctl(other.descriptor(), PERF_EVENT_IOC_SET_OUTPUT, events.front().descriptor());
  }

  /// False if the thread has ended.
  bool add_thread(int thread) {
    for (std::size_t index = 0; index < cpus_.size(); ++index) {
      std::vector<os::File>& events = cpus_[index].events;
      os::File file = open_one_of_many(event_, thread, cpus_[index].number);
      if (file.open_error() == ESRCH) return false;
      if (!file) refuse(thread, file.open_error());
      if (index < ring_count_ &&
          ::ioctl(file.descriptor(), PERF_EVENT_IOC_SET_OUTPUT, events.front().descriptor()) != 0)
        refuse(thread, errno);
      events.push_back(std::move(file));
    }
    return true;
  }

  void switch_all(unsigned long request) {
    for (const Cpu& cpu : cpus_) {
      for (const os::File& event : cpu.events) ::ioctl(event.descriptor(), request, 0);
    }
  }

  // Looks at some of the CPUs without a ring, in turn, and gives one to each on which the program has run.
  void watch_other_cpus(std::size_t count) {
    for (count = std::min(count, cpus_.size() - ring_count_); count > 0; --count) {
      ++watched_;
      if (watched_ < ring_count_ || watched_ >= cpus_.size()) watched_ = ring_count_;
      const std::int64_t now_ns = os::monotonic_ns();
      if (cpu_ns(watched_) == 0) {
        cpus_[watched_].unused_until_ns = now_ns;
      } else {
        add_late_ring();
      }
    }
  }

  void add_late_ring() {
    // More may follow.
    PerfBudget for_all = budget_;
    for_all.cpu_count = cpus_.size();
    for (std::size_t bytes = plan_perf(for_all).ring_bytes; bytes >= smallest_ring_bytes; bytes /= 2) {
      PerfRing ring(cpus_[watched_].events.front(), bytes);
      if (!ring) continue;
      decoder_->add_late_ring(std::move(ring), cpus_[watched_].unused_until_ns, os::monotonic_ns());
      std::swap(cpus_[watched_], cpus_[ring_count_]);
      return connect_next_ring(bytes);
    }
  }

  std::int64_t cpu_ns(std::size_t index) override {
    std::int64_t sum_ns = 0;
    for (const os::File& event : cpus_[index].events) {
      std::int64_t ns = 0;
      event.read({reinterpret_cast<char*>(&ns), sizeof ns});
      sum_ns += ns;
    }
    return sum_ns;
  }

  std::int64_t cpu_ns_in_all() {
    std::int64_t sum_ns = 0;
    for (std::size_t index = 0; index < cpus_.size(); ++index) sum_ns += cpu_ns(index);
    return sum_ns;
  }

  std::vector<Mapping> mappings(int pid) override { return read_mappings(pid); }
  std::string name_if_alive(int pid) override { return process::read_name_if_alive(pid); }
  std::string thread_name(int pid, int thread) override { return process::read_thread_name(pid, thread); }
  std::vector<std::string> arguments(int pid) override { return process::read_command_line(pid); }
  int parent(int pid) override {
    return process::read_process(pid).value_or(process::ProcessReading{}).parent;
  }

  Job job_;
  os::File wakeups_;
  PerfBudget budget_;
  PerfPlan plan_;
  perf_event_attr event_{};
  /// Those with a ring come first, in the order of the decoder's.
  std::vector<Cpu> cpus_;
  std::size_t ring_count_ = 0;
  std::size_t locked_bytes_ = 0;
  std::size_t watched_ = 0;
  std::optional<PerfDecoder> decoder_;
};

}  // namespace

PerfAccess probe_perf() {
  constexpr std::int64_t any_period_ns = 1'000'000;
  if (open_event(describe_event(any_period_ns, true), 0, -1)) return {.sees_kernel = true};
  return {.error = open_event(describe_event(any_period_ns, false), 0, -1).open_error()};
}

std::string PerfAccess::reason() const {
  const std::string paranoid(
      text::trim(os::read_file("/proc/sys/kernel/perf_event_paranoid").value_or("unknown")));
  return "perf_event_open is refused (" + os::describe_error(error) + "; perf_event_paranoid is " + paranoid +
         ")";
}

std::string PerfAccess::fix() const {
  if (error != EACCES) {
    return "In a container, start it with `docker run --cap-add PERFMON`. That exposes the activity of the\n"
           "host's processes and kernel to the container.";
  }
  return "Let users sample their own processes, also after a reboot:\n"
         "  echo 'kernel.perf_event_paranoid = 2' | sudo tee /etc/sysctl.d/69-joules-profiler.conf && sudo "
         "sysctl --system\n"
         "This exposes the kernel's perf interface to all users, but no other user's process.";
}

std::unique_ptr<Sampler> start_perf_at_exec(int pid, const std::string& program,
                                            std::optional<double> frequency_hz, const PerfAccess& access) {
  return std::make_unique<PerfSampler>(Job{{{pid, {pid}}}, program}, frequency_hz, access.sees_kernel);
}

std::unique_ptr<Sampler> attach_perf(const std::vector<int>& pids, std::optional<double> frequency_hz,
                                     const PerfAccess& access) {
  // All are listed before any is opened: a thread that started in between would be sampled twice.
  Job job;
  for (const int pid : process::with_descendants(pids))
    job.processes.emplace_back(pid, process::read_threads(pid));
  return std::make_unique<PerfSampler>(std::move(job), frequency_hz, access.sees_kernel);
}

}  // namespace joules::sample
