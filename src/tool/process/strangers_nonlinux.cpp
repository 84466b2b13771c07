#include "joules/joules.hpp"
#include "process/strangers.hpp"

namespace joules::process {

Stranger identify(int /*pid*/) { throw Error(cannot_attach); }
bool is_gone(int /*pid*/) { throw Error(cannot_attach); }

struct NeighbourWatch::State {};
NeighbourWatch::NeighbourWatch(const std::vector<int>& /*program_pids*/) {}
NeighbourWatch::~NeighbourWatch() = default;
// NOLINTBEGIN(readability-convert-member-functions-to-static): on Linux they have state.
void NeighbourWatch::look() {}
std::vector<Stranger> NeighbourWatch::finish() { return {}; }
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace joules::process
