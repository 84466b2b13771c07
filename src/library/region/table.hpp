// What lies behind the public RegionTable.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "attribute/ledger.hpp"
#include "domain/rank.hpp"
#include "domain/warning.hpp"
#include "joules/region.hpp"
#include "region/thread_registry.hpp"
#include "region/window_history.hpp"

namespace joules::detail {

struct RegionRowData {
  std::string name;
  std::uint64_t calls = 0;
  double seconds = 0;
  double joules = 0;
  double self_joules = 0;
  Quality quality = Quality::unavailable;
};

struct RegionTableData {
  std::vector<RegionRow> rows;
  domain::Warnings warnings;
  std::vector<std::string> warning_texts;
  /// The domains that the rows are shares of, since the first region.
  Measurement machine;
  attribute::Ledger ledger{NAN, NAN, NAN, NAN};
  /// The history is kept only for a rank.
  std::optional<domain::Rank> rank;
  region::WindowHistory history;
};

}  // namespace joules::detail

namespace joules::region {

using detail::RegionTableData;

RegionTableData make_region_table(const ThreadRegistry::Totals& totals, const attribute::Ledger& ledger,
                                  const WindowHistory& history, Measurement machine,
                                  domain::Warnings warnings);

}  // namespace joules::region
