#include "attribute/ledger.hpp"

namespace joules::attribute {

void Ledger::add(const WindowShares& shares) {
  for (const double joules : shares.activity_joules) program += joules;
  other += shares.other_joules;
  profiler += shares.profiler_joules;
  idle += shares.idle_joules;
}

}  // namespace joules::attribute
