#include "microbench/sampling.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>

#include "os/system.hpp"

namespace joules::microbench {
namespace {

class Series {
 public:
  explicit Series(const SamplingPlan& plan) : plan_(plan) {}

  /// The first edge is the start. True when that was enough.
  bool add(const Edge& edge, double calls) {
    if (previous_) {
      estimate.add(edge.joules - previous_->joules, calls - previous_calls_);
    } else {
      start_ns_ = edge.ns;
    }
    previous_ = edge;
    previous_calls_ = calls;
    return estimate.is_within(plan_.relative_margin) ||
           (estimate.samples() >= 2 && edge.ns - start_ns_ >= plan_.budget_ns);
  }

  stats::RatioEstimate estimate;

 private:
  SamplingPlan plan_;
  std::optional<Edge> previous_;
  double previous_calls_ = 0;
  std::int64_t start_ns_ = 0;
};

// Finds edges on a thread of its own, for as long as it lives.
class EdgeWatcher {
 public:
  struct TimedEdge {
    Edge edge;
    Measurement measurement;
  };

  EdgeWatcher(const std::shared_ptr<EdgeFinder>& edges, const SamplingPlan& plan) {
    if (!os::start_background_thread([shared = shared_, edges, plan] { shared->run(*edges, plan); }))
      throw Error(meter::no_thread_reason);
  }
  EdgeWatcher(const EdgeWatcher&) = delete;
  EdgeWatcher& operator=(const EdgeWatcher&) = delete;
  ~EdgeWatcher() {
    shared_->is_cancelled = true;
    while (!shared_->has_ended) os::sleep_ns(100'000);
  }

  std::optional<TimedEdge> take_up_to(std::int64_t ns) {
    const std::lock_guard lock(shared_->mutex);
    if (shared_->failure) std::rethrow_exception(shared_->failure);
    if (shared_->timed_edges.empty() || shared_->timed_edges.front().edge.ns > ns) return std::nullopt;
    TimedEdge first = std::move(shared_->timed_edges.front());
    shared_->timed_edges.pop_front();
    return first;
  }

 private:
  struct Shared {
    struct Cancelled {};

    void run(EdgeFinder& edges, const SamplingPlan& plan) noexcept {
      std::exception_ptr thrown;
      try {
        watch(edges, plan);
      } catch (...) {
        thrown = std::current_exception();
      }
      const std::lock_guard lock(mutex);
      if (!is_cancelled) failure = thrown;
      has_ended = true;
    }

    [[noreturn]] void watch(EdgeFinder& edges, const SamplingPlan& plan) {
      const auto wait = [&] { sleep_ns(std::max<std::int64_t>(100'000, edges.step_ns() / 200)); };
      edges.await_edge(plan.patience_ns, wait);
      for (Edge edge = edges.restart();; edge = edges.await_edge(plan.patience_ns, wait)) {
        TimedEdge timed{edge, edges.measurement()};
        {
          const std::lock_guard lock(mutex);
          timed_edges.push_back(std::move(timed));
        }
        sleep_ns(edge.ns + plan.sample_ns - os::monotonic_ns());
      }
    }

    // The thread sleeps in short naps, so that it soon notices the end.
    void sleep_ns(std::int64_t ns) const {
      constexpr std::int64_t longest_nap_ns = 10'000'000;
      for (const std::int64_t end_ns = os::monotonic_ns() + ns; ns > 0 && !is_cancelled;
           ns = end_ns - os::monotonic_ns())
        os::sleep_ns(std::min(ns, longest_nap_ns));
      if (is_cancelled) throw Cancelled{};
    }

    std::mutex mutex;
    std::deque<TimedEdge> timed_edges;
    std::exception_ptr failure;
    std::atomic<bool> is_cancelled{false};
    std::atomic<bool> has_ended{false};
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

// The calls done by the end of each batch.
class Progress {
 public:
  void add(std::int64_t ns, double calls) { points_.push_back({ns, calls}); }

  /// Times must not go back, nor lie after the last point.
  double calls_at(std::int64_t ns) {
    while (points_[1].ns < ns) points_.pop_front();
    const Point& before = points_[0];
    const Point& after = points_[1];
    return before.calls + (after.calls - before.calls) * static_cast<double>(ns - before.ns) /
                              static_cast<double>(after.ns - before.ns);
  }

 private:
  struct Point {
    std::int64_t ns;
    double calls;
  };
  std::deque<Point> points_;
};

}  // namespace

Samples sample_between_batches(Batches& batches, EdgeFinder& edges, const SamplingPlan& plan) {
  const auto work = [&] { batches.run_one(); };
  edges.await_edge(plan.patience_ns, work);
  const std::uint64_t earlier_reads = edges.reads();
  Series series(plan);
  for (Edge edge = edges.restart(); !series.add(edge, batches.calls());
       edge = edges.await_edge(plan.patience_ns, work)) {
    while (batches.run_one() < edge.ns + plan.sample_ns) continue;
  }
  return {series.estimate, edges.measurement(),
          static_cast<double>(edges.reads() - earlier_reads) * os::to_seconds(edges.read_cost_ns())};
}

Samples sample_beside_batches(Batches& batches, const std::shared_ptr<EdgeFinder>& edges,
                              const SamplingPlan& plan) {
  Progress progress;
  progress.add(os::monotonic_ns(), batches.calls());
  EdgeWatcher watcher(edges, plan);
  for (Series series(plan);;) {
    const std::int64_t end_ns = batches.run_one();
    progress.add(end_ns, batches.calls());
    while (const auto timed = watcher.take_up_to(end_ns)) {
      if (series.add(timed->edge, progress.calls_at(timed->edge.ns)))
        return {series.estimate, timed->measurement};
    }
  }
}

}  // namespace joules::microbench
