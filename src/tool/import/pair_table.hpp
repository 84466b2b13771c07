#pragma once

#include <string>
#include <vector>

namespace joules::import {

struct NamedValue {
  std::string name;
  double value = 0;
};

/// A file of `name,number` rows without a header, as JoularJX writes it in any locale or a spreadsheet saves
/// it again. Throws Error, naming the line.
std::vector<NamedValue> read_pair_table(const std::string& path);

}  // namespace joules::import
