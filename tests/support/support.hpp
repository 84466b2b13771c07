#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "joules/joules.hpp"
#include "sim/machine.hpp"

// GCC has a macro for it, and Clang a feature.
#if defined(__SANITIZE_ADDRESS__)
#define HAS_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER
#endif
#endif

// CI sets the variable, so that it cannot pass without having run these tests.
#define SKIP_WITHOUT_PERF(reason)                                          \
  do {                                                                     \
    if (std::getenv("JOULES_REQUIRE_PERF") != nullptr) FAIL() << (reason); \
    GTEST_SKIP() << (reason);                                              \
  } while (false)

namespace test {

using joules::Kind;
using joules::Quality;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// The rounding of a few microjoule counters.
inline constexpr double exactly = 2e-5;

/// Each test gets an empty machine of its own.
class OnSimulatedMachine : public testing::Test {
 protected:
  std::string path(const std::string& name) const { return machine.root() + "/" + name; }
  sim::Machine machine;
};

/// While it lives, file modes apply even if the tests run as root.
class AsOrdinaryUser {
 public:
  AsOrdinaryUser();
  AsOrdinaryUser(const AsOrdinaryUser&) = delete;
  AsOrdinaryUser& operator=(const AsOrdinaryUser&) = delete;
  ~AsOrdinaryUser();

 private:
  bool was_root_;
};

/// ThreadSanitizer stops at a new thread on the stack of one that a fork left behind.
void avoid_the_parents_stacks();

void sleep_seconds(double seconds);
std::string read_text(const std::string& path);
bool exists(const std::string& path);
void make_unreadable(const std::string& path);

inline joules::Measurement measure_for(sim::Machine& machine, double seconds) {
  return joules::measure([&] { machine.run_for(seconds); });
}

inline joules::Domain domain(const joules::Measurement& measurement, const std::string& name) {
  for (const joules::Domain& candidate : measurement.domains()) {
    if (candidate.name() == name) return candidate;
  }
  throw std::out_of_range("no domain " + name + " in " + measurement.to_csv());
}

inline std::vector<std::string> names_in_total(const joules::Measurement& measurement) {
  std::vector<std::string> names;
  for (const joules::Domain& candidate : measurement.domains()) {
    if (candidate.in_total()) names.push_back(candidate.name());
  }
  return names;
}

/// The message of the joules::Error that `action` throws.
template <typename Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const joules::Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace test
