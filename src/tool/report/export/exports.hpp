// A result for other viewers; all but a trace need its profile. Energy is in whole microjoules that add up to
// the program's.
#pragma once

#include <string>

#include "compare/profile_change.hpp"
#include "os/output.hpp"
#include "profile/timeline.hpp"
#include "report/caption.hpp"
#include "report/comparison_words.hpp"

namespace joules::report {

/// In pieces, since the text can be a thousand times the size of the tree.
void write_folded(const profile::Flame& flame, const os::WritePiece& write);
/// `stack before after`.
void write_folded(const profile::Difference& difference, const os::WritePiece& write);

/// The cost of one site in one thread.
struct ThreadCost {
  std::uint32_t site = 0;
  std::uint32_t task = 0;
  profile::Cost cost;
};
/// With the costs by thread, samples get labels. A site that none of them names is a kernel's.
std::string pprof(const Result& result, const profile::Flame& flame,
                  std::span<const ThreadCost> by_thread = {});
std::string callgrind(const Result& result, const profile::Flame& flame);

inline constexpr std::size_t trace_span_count = 20'000;
std::string trace_json(const Result& result, const profile::Flame& flame, const profile::Timeline& timeline);

/// `with_gpus` adds a graph of the result's kernels below.
std::string flame_svg(const Result& result, const profile::Flame& flame, bool with_gpus);
/// Without a scope, only the GPUs' difference is drawn.
std::string flame_svg(const compare::ProfileChange& change, std::optional<profile::Scope> scope,
                      bool with_gpus);

/// Makes PID-timestamp in `parent` for JoularJX Reader, and returns its path.
std::string write_joularjx_folder(const std::string& parent, const Result& result,
                                  const profile::Timeline& timeline);

/// A row for each contrast.
std::string comparison_csv(const compare::Comparison& comparison);
std::string comparison_latex(const compare::Comparison& comparison, const DisplayUnits& units);
std::string comparison_svg(const compare::Comparison& comparison, const DisplayUnits& units);

}  // namespace joules::report
