// Properties that hold for any input. ctest fixes the seed.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <numeric>

#include "attribute/power_fit.hpp"
#include "attribute/split.hpp"
#include "meter/accumulator.hpp"
#include "text/encoding.hpp"
#include "text/number.hpp"

namespace {

using namespace joules;

double any_up_to(double largest) { return largest * *rc::gen::resize(100, rc::gen::inRange(0, 1001)) / 1000; }

TEST(Laws, WrapsLoseNothing) {
  EXPECT_TRUE(rc::check([] {
    const source::Channel channel{.kind = Kind::package,
                                  .modulus = 2'000'000 + static_cast<std::uint64_t>(any_up_to(3e11))};
    meter::Accumulator accumulator(channel);
    const auto first = channel.modulus - static_cast<std::uint64_t>(any_up_to(2e6));
    std::uint64_t microjoules = first;
    for (std::int64_t millisecond = 0; millisecond < 200; ++millisecond) {
      if (millisecond > 0) microjoules += static_cast<std::uint64_t>(any_up_to(1e6));
      accumulator.add({.count = microjoules % channel.modulus}, millisecond * 1'000'000);
    }
    RC_ASSERT(std::abs(accumulator.tally().joules - static_cast<double>(microjoules - first) * 1e-6) < 1e-9);
    RC_ASSERT(accumulator.tally().gaps == 0U);
  }));
}

attribute::Block any_block() {
  attribute::BlockBuilder builder;
  for (int count = *rc::gen::inRange(0, 30); count > 0; --count) {
    attribute::Window window{.end_ns = std::llround(any_up_to(0.02) * 1e9),
                             .joules = any_up_to(2),
                             .profiler_cpu_seconds = any_up_to(1e-3),
                             .other_cpu_seconds = any_up_to(0.04) - 0.02};
    for (int left = *rc::gen::inRange(0, 4); left > 0; --left)
      window.activities.push_back({*rc::gen::inRange(0U, 4U), any_up_to(0.01)});
    window.running_seconds = std::min(window.seconds(), window.program_cpu_seconds());
    builder.add(window);
  }
  return builder.take();
}

TEST(Laws, ThePartsAddUpInEveryWindow) {
  EXPECT_TRUE(rc::check([](bool has_baseline) {
    const std::vector<attribute::Block> blocks = {any_block(), any_block(), any_block()};
    attribute::PowerFit fit;
    for (const attribute::Block& block : blocks) fit.add(block);
    const auto weights = fit.solve(std::vector<std::uint32_t>{0, 0, 1, 2},
                                   {.baseline_watts = has_baseline ? any_up_to(200) : NAN});
    for (const attribute::Block& block : blocks) {
      const auto shares = attribute::split(block, weights);
      for (std::size_t i = 0; i < shares.size(); ++i) {
        std::vector<double> parts = shares[i].activity_joules;
        parts.insert(parts.end(), {shares[i].idle_joules, shares[i].other_joules, shares[i].profiler_joules});
        RC_ASSERT(*std::min_element(parts.begin(), parts.end()) >= 0);
        RC_ASSERT(std::abs(std::accumulate(parts.begin(), parts.end(), 0.0) - block.windows[i].joules) <
                  1e-12);
      }
    }
  }));
}

TEST(Laws, NumbersAndTextSurviveTheRoundTrip) {
  EXPECT_TRUE(rc::check([](double value, const std::string& bytes) {
    RC_ASSERT(text::parse_double(text::exact(value)).value() == value);
    RC_ASSERT(text::valid_utf8(text::valid_utf8(bytes)) == text::valid_utf8(bytes));
  }));
}

}  // namespace
