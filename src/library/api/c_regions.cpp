#include <cmath>

#include "api/c_status.hpp"
#include "joules/region.hpp"

struct joules_regions {
  joules::RegionTable table;
};

namespace {

using joules::RegionRow;
using joules::api::c_call;

template <typename Value>
Value of_row(const joules_regions* regions, size_t index, Value (RegionRow::*accessor)() const noexcept,
             Value otherwise) {
  return index < joules_regions_count(regions) ? (regions->table[index].*accessor)() : otherwise;
}

}  // namespace

joules_status joules_regions_result(joules_regions** regions) {
  if (regions != nullptr) *regions = nullptr;
  return c_call(regions != nullptr, [&] { *regions = new joules_regions{joules::regions()}; });
}

void joules_regions_destroy(joules_regions* regions) { delete regions; }

size_t joules_regions_warning_count(const joules_regions* regions) {
  return regions != nullptr ? regions->table.warnings().size() : 0;
}

const char* joules_regions_warning(const joules_regions* regions, size_t index) {
  return index < joules_regions_warning_count(regions) ? regions->table.warnings()[index].c_str() : nullptr;
}

joules_status joules_regions_save(const joules_regions* regions, const char* path) {
  return c_call(regions != nullptr && path != nullptr, [&] { regions->table.save(path); });
}

size_t joules_regions_count(const joules_regions* regions) {
  return regions != nullptr ? regions->table.size() : 0;
}

const char* joules_region_name(const joules_regions* regions, size_t index) {
  return index < joules_regions_count(regions) ? regions->table[index].name().c_str() : nullptr;
}

unsigned long long joules_region_calls(const joules_regions* regions, size_t index) {
  return of_row<std::uint64_t>(regions, index, &RegionRow::calls, 0);
}

double joules_region_seconds(const joules_regions* regions, size_t index) {
  return of_row<double>(regions, index, &RegionRow::seconds, NAN);
}

double joules_region_joules(const joules_regions* regions, size_t index) {
  return of_row<double>(regions, index, &RegionRow::joules, NAN);
}

double joules_region_self_joules(const joules_regions* regions, size_t index) {
  return of_row<double>(regions, index, &RegionRow::self_joules, NAN);
}

joules_quality joules_region_quality(const joules_regions* regions, size_t index) {
  return static_cast<joules_quality>(
      of_row(regions, index, &RegionRow::quality, joules::Quality::unavailable));
}
