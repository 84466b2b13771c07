#include "record/selftest.hpp"

#include "report/terminal/terminal.hpp"
#include "store/result_json.hpp"
#include "workflow/commands.hpp"
#include "workflow/console.hpp"

namespace joules::workflow {

int execute(const SelftestRequest& request) {
  ProgressLine progress;
  const auto result = record::run_selftest(request.seconds, [&](const std::string& step) {
    progress.show("Measuring " + step + "; leave the machine alone");
  });
  progress.clear();
  print_result(request.json_path, report::selftest_text(result));
  print_warnings(result.warnings);
  Exports exports;
  exports.write(request.json_path, [&] { return store::selftest_json(result); });
  return exports.exit_status(0);
}

}  // namespace joules::workflow
