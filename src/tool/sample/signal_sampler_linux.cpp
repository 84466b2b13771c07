// The profiler's side of the preloaded agent, for where perf_event_open is refused.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <optional>

#include "injected/channel.h"
#include "joules/joules.hpp"
#include "os/file.hpp"
#include "os/system.hpp"
#include "process/own_files.hpp"
#include "process/proc.hpp"
#include "sample/agent_decoder.hpp"
#include "sample/sampler.hpp"
#include "text/strings.hpp"

namespace joules::sample {
namespace {

constexpr std::int64_t clock_period_ns = 40'000'000;
// Each thread's next sample will stand for some of the time that is unexplained now.
constexpr std::int64_t unexplained_allowance_ns = 30'000'000;
constexpr std::int64_t sweep_period_ns = 1'000'000'000;

class SignalSampler final : public Sampler {
 public:
  explicit SignalSampler(std::int64_t period_ns)
      : slot_count_(256 + 16 * static_cast<std::uint32_t>(process::read_allowed_cpus(::getpid()).size())),
        size_bytes_(sizeof(agent_channel) + slot_count_ * sizeof(agent_slot)),
        period_ns_(std::max(period_ns, process::kernel_tick_ns())),
        file_(::memfd_create("joules-agent", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
    const bool is_sized =
        file_ && ::ftruncate(file_.descriptor(), static_cast<off_t>(size_bytes_)) == 0 &&
        ::fcntl(file_.descriptor(), F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_GROW | F_SEAL_SHRINK) == 0;
    void* memory =
        is_sized ? ::mmap(nullptr, size_bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, file_.descriptor(), 0)
                 : MAP_FAILED;
    if (memory == MAP_FAILED)
      throw Error("cannot share memory with the program: " + os::describe_error(errno) +
                  "; check `ulimit -a`");
    channel_ = static_cast<agent_channel*>(memory);
    *channel_ = {.period_ns = period_ns, .slot_count = slot_count_, .tick_ns = process::kernel_tick_ns()};
    decoder_.emplace(std::span(agent_slots(channel_), slot_count_), period_ns_, os::monotonic_ns());
  }
  SignalSampler(const SignalSampler&) = delete;
  SignalSampler& operator=(const SignalSampler&) = delete;
  ~SignalSampler() override {
    __atomic_store_n(&channel_->stopped, 1, __ATOMIC_RELAXED);
    ::munmap(channel_, size_bytes_);
  }

  std::string channel_path() const {
    return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(file_.descriptor());
  }
  const char* name() const override { return "signal"; }
  std::int64_t period_ns() const override { return period_ns_; }

  void drain(Batch& batch) override {
    const std::int64_t now_ns = os::monotonic_ns();
    decoder_->decode(__atomic_exchange_n(&channel_->lost_samples, 0, __ATOMIC_RELAXED), now_ns, batch);
    if (now_ns - clocks_read_ns_ > clock_period_ns) {
      clocks_read_ns_ = now_ns;
      decoder_->read_clocks(now_ns, unexplained_allowance_ns, batch);
    }
    if (now_ns - swept_ns_ > sweep_period_ns) {
      swept_ns_ = now_ns;
      decoder_->sweep(now_ns - sweep_period_ns, batch);
    }
  }

  void stop(Batch& batch) override {
    __atomic_store_n(&channel_->stopped, 1, __ATOMIC_RELAXED);
    drain(batch);
    decoder_->read_clocks(os::monotonic_ns(), 0, batch);
  }

 private:
  std::uint32_t slot_count_;
  std::size_t size_bytes_;
  std::int64_t period_ns_;
  os::File file_;
  agent_channel* channel_ = nullptr;
  std::optional<AgentDecoder> decoder_;
  std::int64_t swept_ns_ = 0;
  std::int64_t clocks_read_ns_ = 0;
};

}  // namespace

std::string find_agent() { return process::find_own_file("libjoules-agent.so", "the signal sampler"); }

std::unique_ptr<Sampler> start_signal_sampler(std::int64_t period_ns,
                                              std::map<std::string, std::string>& environment) {
  std::filesystem::path agent = find_agent();
  const auto extend = [&](const char* name, const std::string& value) {
    const std::string present = os::environment(name).value_or("");
    environment[name] = present.empty() ? value : present + ":" + value;
  };
  // LD_PRELOAD splits at spaces, and the library path does not.
  if (text::contains(agent.native(), " ")) {
    extend("LD_LIBRARY_PATH", agent.parent_path());
    agent = agent.filename();
  }
  extend("LD_PRELOAD", agent);
  extend("ASAN_OPTIONS",
         "verify_asan_link_order=0");  // or such a program refuses to start behind another library
  auto sampler = std::make_unique<SignalSampler>(period_ns);
  environment[JOULES_AGENT_VARIABLE] = sampler->channel_path();
  return sampler;
}

}  // namespace joules::sample
