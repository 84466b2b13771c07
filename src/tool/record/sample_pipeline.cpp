#include "record/sample_pipeline.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "os/system.hpp"
#include "process/proc.hpp"

namespace joules::record {
namespace {

// A wake costs more than many samples do, so a sampler that asks for its drains gets few others. While
// programs are starting, their files must be opened before a script replaces them.
constexpr int starting_drain_wait_ms = 10;
constexpr int unasked_drain_wait_ms = 20;
constexpr int asked_drain_wait_ms = 48;
constexpr std::int64_t starting_ns = 500'000'000;
constexpr std::int64_t hand_over_period_ns = 250'000'000;
constexpr std::size_t hand_over_bytes = 1 << 20;
constexpr std::size_t max_backlog_bytes = 48 << 20;
constexpr std::size_t most_walking_threads = 8;

}  // namespace

SamplePipeline::SamplePipeline(sample::Sampler& sampler, ProfileBuilder& builder, bool thins,
                               JitSwitches* jit)
    : sampler_(sampler),
      builder_(builder),
      walker_(std::min(most_walking_threads, process::read_allowed_cpus(::getpid()).size())),
      building_([this](Delivery& delivery) {
        builder_.add(delivery);
        backlog_bytes_ -= delivery.size_bytes;
      }),
      opening_([this, jit](Delivery& delivery) {
        for (const auto& [file, pid] : delivery.files) opener_.open(*file, pid);
        if (jit != nullptr) jit->note(delivery);
        building_.hand_over(std::move(delivery));
      }),
      stop_event_(::eventfd(0, EFD_CLOEXEC)) {
  if (!stop_event_)
    throw Error("cannot start sampling: " + os::describe_error(errno) + "; raise `ulimit -n`");
  if (thins) thinner_.emplace();
  draining_ = std::async(std::launch::async, [this] { drain_until_stopped(); });
}

void SamplePipeline::drain_until_stopped() {
  process::ask_for_prompt_wakeups();
  std::array<pollfd, 2> waits = {{{stop_event_.descriptor(), POLLIN}, {sampler_.descriptor(), POLLIN}}};
  const int usual_wait_ms = sampler_.descriptor() >= 0 ? asked_drain_wait_ms : unasked_drain_wait_ms;
  std::int64_t next_hand_over_ns = 0;
  for (std::int64_t now_ns = os::monotonic_ns(), mapped_ns = now_ns;;) {
    ::poll(waits.data(), waits.size(),
           now_ns - mapped_ns < starting_ns ? starting_drain_wait_ms : usual_wait_ms);
    if (waits[0].revents != 0) return;
    now_ns = os::monotonic_ns();
    sampler_.drain(batch_);
    take_batch(now_ns);
    delivery_.complete_until_ns = now_ns;
    if (!delivery_.files.empty()) mapped_ns = now_ns;
    if (now_ns >= next_hand_over_ns || !delivery_.files.empty() || delivery_.size_bytes >= hand_over_bytes) {
      hand_over();
      next_hand_over_ns = now_ns + hand_over_period_ns;
    }
    if (const std::int64_t rest_ns = now_ns + sampler_.rest_ns() - os::monotonic_ns(); rest_ns > 0)
      os::sleep_real_ns(rest_ns);
  }
}

void SamplePipeline::stop_draining() {
  ::eventfd_write(stop_event_.descriptor(), 1);
  if (draining_.valid()) draining_.wait();
}

void SamplePipeline::take_batch(std::int64_t now_ns) {
  if (thinner_) {
    thinner_->thin(batch_, now_ns);
    stride_ = thinner_->stride();
  }
  delivery_.start_ns = start_ns_;
  delivery_.stride = stride_;
  walker_.walk(batch_, max_backlog_bytes - std::min<std::size_t>(backlog_bytes_, max_backlog_bytes),
               delivery_);
  sampler_.release();
  dropped_programs_.insert(batch_.dropped_programs.begin(), batch_.dropped_programs.end());
  batch_.clear();
}

void SamplePipeline::hand_over() {
  // A reading comes after the start, which this delivery must then know of.
  if (delivery_.start_ns != 0) {
    const std::lock_guard lock(readings_mutex_);
    delivery_.readings = std::exchange(readings_, {});
  }
  backlog_bytes_ += delivery_.size_bytes;
  opening_.hand_over(std::exchange(delivery_, {}));
}

void SamplePipeline::add(Reading reading) {
  const bool is_last = reading.is_last;
  if (is_last) {
    stop_draining();
    draining_.get();
  }
  {
    const std::lock_guard lock(readings_mutex_);
    readings_.push_back(std::move(reading));
  }
  if (!is_last) return;
  sampler_.stop(batch_);
  take_batch(os::monotonic_ns());
  delivery_.complete_until_ns = 0;
  hand_over();
  opening_.finish();
  building_.finish();
  builder_.finish();
}

}  // namespace joules::record
