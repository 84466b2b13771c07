// Streams of samples that only a large or an overloaded machine gives.
#include <gmock/gmock.h>

#include <map>

#include "profile/doubt.hpp"
#include "record/profile_builder.hpp"
#include "record/stack_walker.hpp"
#include "sample/perf_decoder.hpp"
#include "sample/perf_plan.hpp"
#include "sample/thinner.hpp"
#include "sim/perf_ring.hpp"

namespace {

using namespace joules::sample;
using Cause = Unsampled::Cause;

constexpr std::int64_t ms = 1'000'000;
constexpr std::size_t kib = 1 << 10;
constexpr std::size_t mib = 1 << 20;

/// One CPU of an ordinary user, sampled every 2 ms.
class Decoding : public testing::Test, public SystemProbe {
 protected:
  static constexpr sim::Task first{100, 100};

  Decoding() {
    decoder.add_ring(ring.reader());
    ring.exec(first, now_ns);
  }

  std::int64_t cpu_ns(std::size_t /*ring*/) override { return ran_ns; }
  std::vector<Mapping> mappings(int pid) override { return {{.pid = pid, .path = "read anew"}}; }
  std::string name_if_alive(int /*pid*/) override { return living_name; }

  void run(int periods, bool is_in_kernel = false) {
    for (int period = 0; period < periods; ++period) {
      now_ns += 2 * ms;
      ran_ns += 2 * ms;
      if (!is_in_kernel) ring.sample(first, now_ns);
    }
  }
  void fill_ring_to_the_last_byte() {
    for (const std::uint64_t before = ring.lost_records(); ring.lost_records() == before;) {
      ring.switch_out(first, now_ns);
      ring.switch_in(first, now_ns);
    }
  }
  void drain() {
    decoder.decode_until(now_ns, batch);
    decoder.release(now_ns);
  }
  template <typename Kind>
  std::vector<Kind> events() const {
    std::vector<Kind> found;
    for (const Event& event : batch.events) {
      if (const auto* kind = std::get_if<Kind>(&event)) found.push_back(*kind);
    }
    return found;
  }
  double unsampled_ms(Cause cause) const {
    std::int64_t ns = 0;
    for (const Unsampled& part : events<Unsampled>())
      ns += part.cause == cause ? part.interval.length_ns() : 0;
    return static_cast<double>(ns) / ms;
  }

  sim::PerfRing ring{512 * kib};
  PerfDecoder decoder{2 * ms, false, *this};
  Batch batch;
  std::int64_t now_ns = 1000 * ms;
  std::int64_t ran_ns = 0;
  std::string living_name;
};

TEST_F(Decoding, SamplesThatFindNoRoomAreLostAndNotTheKernels) {
  for (int round = 0; round < 10; ++round) {
    run(20);
    drain();
  }
  ASSERT_GT(ring.lost_records(), 100);
  EXPECT_EQ(unsampled_ms(Cause::kernel), 0);
  EXPECT_NEAR(unsampled_ms(Cause::unknown), 2.0 * static_cast<double>(ring.lost_records()), 4);
  EXPECT_NEAR(static_cast<double>(batch.lost_samples), static_cast<double>(ring.lost_records()), 2);
}

TEST_F(Decoding, KernelTimeAfterALossIsStillTheKernels) {
  run(20);
  drain();
  run(2);
  drain();
  run(50, true);
  drain();
  EXPECT_NEAR(unsampled_ms(Cause::kernel), 100, 4);
}

TEST_F(Decoding, ALostSwitchDoesNotTurnSleepIntoCpuTime) {
  run(7);
  fill_ring_to_the_last_byte();
  run(50);
  ring.switch_out(first, now_ns);
  for (int round = 0; round < 3; ++round) {
    now_ns += 1000 * ms;
    drain();
  }
  EXPECT_NEAR(unsampled_ms(Cause::unknown), 100, 4);
  EXPECT_EQ(unsampled_ms(Cause::kernel), 0);
}

TEST_F(Decoding, AfterLostRecordsMappingsAreReadAnewAndOnlyTheLastThreadEndsTheProcess) {
  constexpr sim::Task unannounced{100, 101};
  run(7);
  drain();
  EXPECT_THAT(events<Mapping>(), testing::IsEmpty());
  run(7);
  fill_ring_to_the_last_byte();
  ring.fork(first, unannounced, now_ns);
  drain();
  batch.clear();
  ring.exit(unannounced, now_ns += ms);
  run(2);
  drain();
  EXPECT_THAT(events<ImageEnd>(), testing::IsEmpty());
  EXPECT_THAT(events<Mapping>(), testing::SizeIs(1));
  ring.exit(first, now_ns += ms);
  drain();
  EXPECT_THAT(events<ImageEnd>(), testing::SizeIs(1));
  EXPECT_THAT(batch.dropped_programs, testing::IsEmpty());
}

TEST_F(Decoding, AProcessThatOutlivesItsEndWasDroppedByTheKernel) {
  living_name = "passwd";
  ring.exit(first, now_ns += ms);
  drain();
  EXPECT_THAT(batch.dropped_programs, testing::ElementsAre("passwd"));
}

TEST(PerfPlans, ARankThatIsBoundToOneCpuLocksLittleAtAnyRate) {
  for (const std::optional<double> hz : {std::optional<double>(), std::optional(10'000.0)})
    EXPECT_EQ(plan_perf({.cpu_count = 1, .frequency_hz = hz}).ring_bytes, 2 * mib);
  EXPECT_EQ(plan_perf({.cpu_count = 1}).frequency_hz, 503);
}

TEST(PerfPlans, AnOrdinaryUserKeepsLockedMemoryWhereverRingsOfFourSamplesAllowIt) {
  for (std::size_t cpus = 1; cpus <= 30; ++cpus) {
    const std::size_t ring_bytes = plan_perf({cpus, 8 * mib}).ring_bytes;
    EXPECT_GE(ring_bytes, 256 * kib) << cpus;
    EXPECT_LE(cpus * ring_bytes, cpus <= 16 ? 4 * mib : 7680 * kib) << cpus;
  }
  EXPECT_EQ(plan_perf({256, 8 * mib}).ring_bytes, 512 * kib);
}

TEST(PerfPlans, TheRateFallsWithManyCpusOrSmallRingsUnlessItWasAskedFor) {
  EXPECT_EQ(plan_perf({32}).frequency_hz, 503);
  EXPECT_EQ(plan_perf({64}).frequency_hz, 251);
  EXPECT_EQ(plan_perf({256}).frequency_hz, 127);
  EXPECT_EQ(plan_perf({16, 8 * mib}).frequency_hz, 251);
  EXPECT_EQ(plan_perf({256, 8 * mib, 997}).frequency_hz, 997);
}

class Thinning : public testing::Test {
 protected:
  /// One second at 500 Hz. Returns the samples that were kept.
  int play(int busy_cpus, int samples_in_a_life = 1'000'000) {
    int kept = 0;
    seconds_by_turn.clear();
    for (int tick = 0; tick < 500; ++tick, ++all_ticks) {
      const std::int64_t now_ns = 2 * ms * (500 + all_ticks);
      Batch batch;
      for (int cpu = 0; cpu < busy_cpus; ++cpu) {
        batch.events.emplace_back(Sample{.pid = all_ticks % samples_in_a_life,
                                         .user = CpuInterval::around(now_ns, 2 * ms),
                                         .thread = 1 + cpu + busy_cpus * (all_ticks / samples_in_a_life)});
      }
      thinner.thin(batch, now_ns);
      for (const Event& event : batch.events) {
        const auto& sample = std::get<Sample>(event);
        seconds_by_turn[sample.pid] += 1e-9 * static_cast<double>(sample.user.length_ns());
        ++kept;
      }
    }
    return kept;
  }

  Thinner thinner;
  int all_ticks = 0;
  std::map<int, double> seconds_by_turn;
};

TEST_F(Thinning, TheRateFollowsTheNumberOfBusyCpusUpAndDown) {
  EXPECT_EQ(play(16), 8000);
  play(64);
  EXPECT_EQ(play(64), 8000);
  EXPECT_EQ(thinner.stride(), 4);
  play(1);
  EXPECT_EQ(play(1), 500);
}

TEST_F(Thinning, ThreadsThatEndBeforeTheirTurnKeepAllTheirTime) {
  play(64, 2);
  play(64, 2);
  EXPECT_THAT(seconds_by_turn, testing::ElementsAre(testing::Pair(0, testing::DoubleNear(32, 0.3)),
                                                    testing::Pair(1, testing::DoubleNear(32, 0.3))));
}

TEST(ChangingRates, TheMeanIsRecordedAndIntervalsAllowForTheLowest) {
  using namespace joules;
  record::RecordingBuilder recording({.profile = profile::Profile{{.period_ns = 2 * ms}}}, {}, {});
  record::Delivery delivery{.start_ns = 1};
  for (const int stride : {1, 1, 4}) delivery.entries.emplace_back(record::WalkedSample{.stride = stride});
  record::ProfileBuilder(recording, {}, 0).add(delivery);
  profile::Profile profile{.sampling = recording.recording().profile->sampling, .total = {100, 10}};
  EXPECT_EQ(profile.sampling.period_ns, 4 * ms);
  const double margin_joules = profile::doubt_of(profile, {10, 1}, {}).margin_joules;
  profile.sampling = {.period_ns = 8 * ms};
  EXPECT_EQ(margin_joules, profile::doubt_of(profile, {10, 1}, {}).margin_joules);
}

TEST(Walking, ALargeBatchKeepsItsOrderOnSeveralThreadsAndOnlyItsLeavesWithoutRoom) {
  using namespace joules::record;
  const std::vector<char> stack(100);
  for (const std::size_t room_bytes : {mib, std::size_t{0}}) {
    Batch batch{{Mapping{.pid = 1, .begin = 0x1000, .end = 0x9000}}};
    for (unsigned index = 0; index < 1001; ++index)
      batch.events.emplace_back(Sample{.pid = 1, .registers = {.pc = 0x1000 + index}, .stack = stack});
    StackWalker walker(4);
    Delivery delivery{.start_ns = 1};
    walker.walk(batch, room_bytes, delivery);
    ASSERT_EQ(delivery.entries.size(), 1001);
    for (unsigned index = 0; index < 1001; ++index) {
      const auto& deferred = std::get<WalkedSample>(delivery.entries[index]).deferred;
      ASSERT_TRUE(deferred);
      EXPECT_EQ(deferred->registers.pc, 0x1000 + index);
      EXPECT_EQ(deferred->bytes.size(), room_bytes > 0 ? stack.size() : 0);
    }
    EXPECT_EQ(walker.has_run_out_of_room(), room_bytes == 0);
  }
}

}  // namespace
