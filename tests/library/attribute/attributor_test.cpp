#include "attribute/attributor.hpp"

#include <random>

#include "support/support.hpp"

namespace test {
namespace {

using joules::attribute::Attributor;
using joules::attribute::Ledger;
using joules::attribute::Retention;

// Two tasks, each at a site of its own, which draw 5 and 40 W and run for random parts of each 10 ms.
class Attributing : public testing::Test {
 protected:
  static Attributor fitting(Retention retention) {
    return {{}, retention, [] { return std::vector<std::uint32_t>{0, 1}; }};
  }

  void feed(Attributor& attributor, double hungry_watts = 40) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> cpu_seconds(0, 0.01);
    true_joules = {};
    for (std::int64_t window = 0; window < 3505; ++window) {
      const double low = cpu_seconds(random);
      const double high = cpu_seconds(random);
      true_joules[0] += 5 * low;
      true_joules[1] += hungry_watts * high;
      attributor.add(joules::attribute::Window{.start_ns = window * 10'000'000,
                                               .end_ns = (window + 1) * 10'000'000,
                                               .joules = 5 * low + hungry_watts * high,
                                               .activities = {{0, low, 0, 1}, {1, high, 1, 0}},
                                               .gpu_joules = 1});
    }
  }

  void expect_true(const Ledger& ledger) const {
    for (const std::size_t site : {0, 1}) {
      EXPECT_NEAR(ledger.by_site.at(site).joules, true_joules[site], 0.01 * true_joules[site]);
      EXPECT_EQ(ledger.by_task.at(1 - site).joules, ledger.by_site[site].joules);
    }
    EXPECT_NEAR(ledger.by_site[0].joules + ledger.by_site[1].joules, ledger.program, 1e-6);
    EXPECT_NEAR(ledger.cpu_joules(), true_joules[0] + true_joules[1], 1e-6);
    EXPECT_EQ(ledger.gpu, 3505);
  }

  std::array<double, 2> true_joules{};
};

TEST_F(Attributing, NoRetentionLosesAnything) {
  for (const Retention retention : {joules::attribute::keep_all, joules::attribute::keep_twenty_seconds,
                                    Retention{.max_blocks = 60}, Retention{.max_size = 5000}}) {
    Attributor attributor = fitting(retention);
    feed(attributor);
    const bool is_bounded = retention.max_blocks != SIZE_MAX || retention.max_size != SIZE_MAX;
    EXPECT_EQ(attributor.ledger().program > 0.5 * true_joules[1], is_bounded);
    expect_true(attributor.finish().ledger());
  }
}

TEST_F(Attributing, TwoPassesGiveWhatKeepingAllDoes) {
  Attributor keeping = fitting(joules::attribute::keep_all);
  Attributor first = fitting(joules::attribute::keep_none);
  feed(keeping);
  feed(first);
  EXPECT_EQ(first.finish().ledger().program, 0);
  Attributor second({.fixed_weights = first.weights()}, joules::attribute::keep_none, {});
  feed(second);
  EXPECT_EQ(second.finish().ledger().by_site.at(1).joules, keeping.finish().ledger().by_site.at(1).joules);
}

TEST_F(Attributing, AFitThatForgetsFollowsAChangeOfPower) {
  Attributor attributor = fitting(joules::attribute::keep_twenty_seconds);
  feed(attributor, 10);
  feed(attributor, 40);
  EXPECT_NEAR(attributor.finish().weights().watts_of(1), 40, 0.4);
}

}  // namespace
}  // namespace test
