// What the readers of runs share.
#pragma once

#include <set>
#include <span>

#include "compare/series.hpp"
#include "domain/measurement.hpp"

namespace joules::import {

/// The code of the warning that a file gives only the time.
inline constexpr const char* no_energy_code = "no_energy";

/// Without a quality, it has the one that its name, its value and the run's length allow.
detail::DomainData make_domain(const std::string& name, double joules, double seconds,
                               std::optional<Quality> quality = std::nullopt);
/// A part of the total that another tool names, and the catalogue does not. `estimate` says how that tool
/// estimates it, if it does.
detail::DomainData make_foreign_domain(const std::string& name, Kind kind, double joules,
                                       const std::string& estimate = "");
/// It has no program's share.
profile::Run make_run(std::vector<detail::DomainData> domains, double seconds, domain::Context context = {});

/// Adds a series of that one run. Its name is the label, and then the parameters' values in their order.
compare::Series& add_series(compare::Trial& trial, const std::string& label,
                            const std::vector<std::pair<std::string, std::string>>& levels, profile::Run run,
                            std::string origin);

std::set<std::string> readable_names(const std::vector<detail::DomainData>& domains);
/// Whether each is in the total, were this a live run on a machine that can read those in `readable`.
std::vector<bool> count_by_name(const std::vector<detail::DomainData>& domains,
                                const std::set<std::string>& readable);
/// Chooses anew the total of those runs of one series whose file did not say. A counter that any of them
/// could read stays in the total of a run in which it failed, rather than have a stand-in for that run alone.
void infer_totals(std::span<profile::Run> runs);

}  // namespace joules::import
