#pragma once

#include <string>
#include <vector>

#include "attribute/window.hpp"

namespace joules::report {

/// Power over time: a row for each span of at least 200 ms, two steps of a GPU's counter.
class TimelineCsv {
 public:
  static std::string header(const std::vector<std::string>& domain_names);
  /// A row if the span is complete, else nothing.
  std::string add(const attribute::Window& window);
  /// The row of the last, shorter span, if there is one.
  std::string finish();

 private:
  attribute::Window span_;
};

}  // namespace joules::report
