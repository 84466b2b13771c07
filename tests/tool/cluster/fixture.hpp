#pragma once

#include "support/json.hpp"
#include "support/process.hpp"
#include "support/support.hpp"

namespace test {

class ReportingJobs : public OnSimulatedMachine {
 protected:
  std::string folder() const { return path("results"); }

  Json merged(const std::string& suffix = "") {
    shown = run_joules({"report", folder() + suffix, "--export-json", path("merged.json")});
    EXPECT_EQ(shown.status, 0) << shown.err;
    return Json::load(path("merged.json"));
  }
  std::string refusal(const std::string& suffix = "") const {
    const Outcome refused = run_joules({"report", folder() + suffix});
    EXPECT_EQ(refused.status, 125) << refused.out;
    return refused.err;
  }

  Outcome shown;
};

inline std::vector<int> whole_numbers(const Json& array) {
  std::vector<int> numbers(array.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<int>(array.at(i).number());
  return numbers;
}

inline double sum_of(const Json& array, const std::string& key) {
  double sum = 0;
  for (std::size_t i = 0; i < array.size(); ++i) sum += array.at(i)[key].number();
  return sum;
}

inline int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

inline void expect_balanced_ledger(const Json& job) {
  const double joules = job["joules"].number();
  const Json ledger = job["ledger"];
  double parts_joules = 0;
  for (const char* part : {"program", "other", "profiler", "idle", "gpu"})
    parts_joules += ledger[part].number();
  EXPECT_NEAR(parts_joules, joules, 1e-9 * joules);
  EXPECT_NEAR(sum_of(job["nodes"], "joules"), joules, 1e-9 * joules);
  EXPECT_NEAR(sum_of(job["nodes"], "program_joules"), job["program_joules"].number(), 1e-9 * joules);
  EXPECT_NEAR(sum_of(job["ranks"], "program_joules"), job["program_joules"].number(), 1e-9 * joules);
}

}  // namespace test
