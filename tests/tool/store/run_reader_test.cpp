#include "store/comparison_json.hpp"

#include "store/result_json.hpp"
#include "store/run_json.hpp"
#include "support/process.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using joules::store::read_run;

class RunReader : public OnSimulatedMachine {
 protected:
  std::string saved_run() {
    machine.start();
    return run_joules({"run", "--work", "7", "--export-json", "-", "sh", "-c", "sleep 0.3; exit 3"}).out;
  }
};

TEST_F(RunReader, AMeasuredRunIsWrittenAgainByteForByte) {
  machine.add_package(0, {.watts = 20});
  machine.add_gpu(100);
  const std::string saved = saved_run();
  EXPECT_EQ(joules::store::result_json({{.run = read_run(saved, "run.json")}}), saved);
}

TEST_F(RunReader, AnEstimatedRunIsWrittenAgainByteForByte) {
  const std::string saved = saved_run();
  EXPECT_THAT(saved, HasSubstr("\"curve\""));
  EXPECT_EQ(joules::store::result_json({{.run = read_run(saved, "run.json")}}), saved);
}

TEST(RunReaderErrors, NameTheFileAndTheCause) {
  const auto error = [](const char* json) { return error_of([&] { read_run(json, "x.json"); }); };
  EXPECT_THAT(error(""), HasSubstr("'x.json': it holds no run"));
  EXPECT_THAT(error("{\"seconds\": 1,"), HasSubstr("line 1"));
  EXPECT_THAT(error(R"({"format": 2})"), HasSubstr("newer version"));
  EXPECT_THAT(error(R"({"kind": "doctor"})"), HasSubstr("'doctor'"));
  EXPECT_THAT(error(R"({"domains": []})"), HasSubstr("\"seconds\" is missing"));
  EXPECT_THAT(error(R"({"seconds": "1", "domains": []})"), HasSubstr("must be a number"));
}

}  // namespace
}  // namespace test
