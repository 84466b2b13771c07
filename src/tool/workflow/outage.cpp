#include "workflow/outage.hpp"

#include <utility>

#include "joules/joules.hpp"
#include "workflow/console.hpp"

namespace joules::workflow {

std::string failure_of(const std::function<void()>& step) {
  try {
    step();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

std::string Outage::attempt(const std::function<void()>& write) {
  std::string failure = failure_of(write);
  if (!failure.empty() && !consequence_.empty())
    print_warnings({{"write_failed", failure + "; " + std::exchange(consequence_, {})}});
  return failure;
}

}  // namespace joules::workflow
