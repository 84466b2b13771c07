#include "domain/catalogue.hpp"

#include <algorithm>
#include <cmath>

namespace joules::domain {
namespace {

// What replaces the packages: nothing if one can be read, else a whole-machine meter, else the estimate.
const Extent* find_stand_in(std::span<const Extent> extents) {
  const auto first_readable = [&](Kind kind) -> const Extent* {
    for (const Extent& extent : extents) {
      if (extent.kind == kind && extent.is_readable) return &extent;
    }
    return nullptr;
  };
  const Extent* cpu = first_readable(Kind::package);
  if (cpu == nullptr) return first_readable(Kind::machine);
  return cpu->is_estimate ? cpu : nullptr;
}

bool counts(const Extent& extent, const Extent* stand_in) {
  if (&extent == stand_in) return true;
  if (extent.kind == Kind::package) return stand_in == nullptr;
  if (extent.kind == Kind::dram) return stand_in == nullptr || (!stand_in->covers_dram && extent.is_readable);
  return extent.kind == Kind::gpu && extent.belongs_to_job && (stand_in == nullptr || !stand_in->covers_gpus);
}

}  // namespace

std::vector<bool> choose_total(std::span<const Extent> extents) {
  const Extent* stand_in = find_stand_in(extents);
  std::vector<bool> in_total;
  for (const Extent& extent : extents) in_total.push_back(counts(extent, stand_in));
  return in_total;
}

Quality quality_of_sum(Quality a, Quality b) {
  const Quality worst = std::max(a, b);
  return a != b && worst == Quality::unavailable ? std::max(Quality::incomplete, std::min(a, b)) : worst;
}

void add_known(double& sum, double part) {
  if (!std::isnan(part)) sum = std::isnan(sum) ? part : sum + part;
}

}  // namespace joules::domain
