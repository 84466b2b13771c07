// Samples from outside the program, through perf_event_open on the CPU clock.
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <optional>

#include "joules/joules.hpp"
#include "os/system.hpp"
#include "process/proc.hpp"
#include "sample/mappings.hpp"
#include "sample/perf_decoder.hpp"
#include "sample/sampler.hpp"
#include "text/strings.hpp"

namespace joules::sample {
namespace {

constexpr std::uint32_t largest_stack_dump_bytes = 65528;
constexpr std::size_t largest_ring_bytes = 4 << 20;
constexpr std::size_t smallest_ring_bytes = 128 << 10;
constexpr std::size_t all_rings_bytes = 64 << 20;
// A record may be stamped a moment before it appears in its ring.
constexpr std::int64_t publication_delay_ns = 500'000;

perf_event_attr describe_event(std::int64_t period_ns, bool sees_kernel) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_CPU_CLOCK;
  event.sample_period = period_ns;
  event.sample_type = perf_sample_type;
  event.sample_regs_user = architecture.perf_registers;
  event.sample_stack_user = largest_stack_dump_bytes;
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

class PerfSampler final : public Sampler {
 public:
  PerfSampler(const perf_event_attr& event, int first_thread)
      : event_(event), wakeups_(::epoll_create1(EPOLL_CLOEXEC)) {
    const auto cpu_count = static_cast<int>(::sysconf(_SC_NPROCESSORS_CONF));
    std::size_t ring_bytes =
        std::clamp<std::size_t>(std::bit_floor(all_rings_bytes / cpu_count), 512 << 10, largest_ring_bytes);
    for (; !open_rings(first_thread, cpu_count, ring_bytes); ring_bytes /= 2) {
      if (ring_bytes == smallest_ring_bytes) throw NoLockedMemory();
    }
  }

  /// False if the thread has ended.
  bool add_thread(int thread) {
    for (std::size_t index = 0; index < cpus_.size(); ++index) {
      os::File file = open_event(event_, thread, cpus_[index]);
      if (file.open_error() == ESRCH) return false;
      if (!file || ::ioctl(file.descriptor(), PERF_EVENT_IOC_SET_OUTPUT, files_[index].descriptor()) != 0)
        refuse(thread, errno);
      files_.push_back(std::move(file));
    }
    return true;
  }

  void add_running_process(int pid, int thread_count) {
    decoder_->set_thread_count(pid, thread_count);
    unread_processes_.push_back(pid);
  }

  void switch_all(unsigned long request) {
    for (const os::File& file : files_) ::ioctl(file.descriptor(), request, 0);
  }

  const char* name() const override { return "perf"; }
  std::int64_t period_ns() const override { return static_cast<std::int64_t>(event_.sample_period); }
  int descriptor() const override { return wakeups_.descriptor(); }

  void drain(Batch& batch) override {
    for (const int pid : std::exchange(unread_processes_, {})) {
      for (Mapping& mapping : read_mappings(pid)) batch.events.emplace_back(std::move(mapping));
    }
    std::array<epoll_event, 256> ready;
    ::epoll_wait(wakeups_.descriptor(), ready.data(), ready.size(), 0);
    decoder_->decode_until(os::monotonic_ns() - publication_delay_ns, batch);
  }

  void stop(Batch& batch) override {
    drain(batch);
    switch_all(PERF_EVENT_IOC_DISABLE);
    decoder_->decode_until(os::monotonic_ns(), batch);
  }

 private:
  bool open_rings(int thread, int cpu_count, std::size_t ring_bytes) {
    files_.clear();
    cpus_.clear();
    std::vector<PerfRing> rings;
    event_.wakeup_watermark = static_cast<std::uint32_t>(ring_bytes / 3);
    for (int cpu = 0; cpu < cpu_count; ++cpu) {
      os::File file = open_event(event_, thread, cpu);
      if (file.open_error() == ENODEV) continue;  // offline
      if (!file) refuse(thread, file.open_error());
      if (!rings.emplace_back(file, ring_bytes)) return false;
      // Edge-triggered, because an event whose thread has ended stays readable for good.
      epoll_event wanted{.events = EPOLLIN | EPOLLET};
      ::epoll_ctl(wakeups_.descriptor(), EPOLL_CTL_ADD, file.descriptor(), &wanted);
      files_.push_back(std::move(file));
      cpus_.push_back(cpu);
    }
    decoder_.emplace(std::move(rings), period_ns(), event_.exclude_kernel == 0);
    return true;
  }

  perf_event_attr event_;
  os::File wakeups_;
  std::vector<int> cpus_;
  /// The first of them own the rings, in the order of cpus_.
  std::vector<os::File> files_;
  std::optional<PerfDecoder> decoder_;
  std::vector<int> unread_processes_;
};

void raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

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

std::unique_ptr<Sampler> start_perf_at_exec(int pid, std::int64_t period_ns, const PerfAccess& access) {
  perf_event_attr event = describe_event(period_ns, access.sees_kernel);
  event.enable_on_exec = 1;
  return std::make_unique<PerfSampler>(event, pid);
}

std::unique_ptr<Sampler> attach_perf(int pid, std::int64_t period_ns, const PerfAccess& access) {
  raise_descriptor_limit();  // one for each thread and CPU
  // All are listed before any is opened: a thread that started in between would be sampled twice.
  std::vector<std::pair<int, std::vector<int>>> processes = {{pid, process::read_threads(pid)}};
  for (std::size_t index = 0; index < processes.size(); ++index) {
    for (const int child : process::read_children(processes[index].first)) {
      if (child != ::getpid()) processes.emplace_back(child, process::read_threads(child));
    }
  }
  auto sampler = std::make_unique<PerfSampler>(describe_event(period_ns, access.sees_kernel), pid);
  for (const auto& [process, threads] : processes) {
    const auto count = std::count_if(threads.begin(), threads.end(), [&](int thread) {
      return thread == pid || sampler->add_thread(thread);
    });
    sampler->add_running_process(process, static_cast<int>(count));
  }
  sampler->switch_all(PERF_EVENT_IOC_ENABLE);
  return sampler;
}

}  // namespace joules::sample
