#include "compare/study.hpp"

#include <set>

#include "text/encoding.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::compare {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t most_listed = 8;

std::string listed(const Names& names) {
  Names shown;
  for (std::size_t index = 0; index < std::min(names.size(), most_listed); ++index)
    shown.push_back(text::quoted(names[index]));
  return text::join(shown, ", ") + (names.size() > most_listed ? " and more" : "");
}

std::string level_of(const Series& series, const std::string& parameter) {
  const auto found = series.parameters.find(parameter);
  return found == series.parameters.end() ? "" : found->second;
}

std::vector<Group> group_by(const std::vector<Series>& all, const Names& parameters) {
  std::vector<Group> groups;
  std::map<Names, std::size_t> places;
  for (std::size_t index = 0; index < all.size(); ++index) {
    Names levels;
    for (const std::string& parameter : parameters) levels.push_back(level_of(all[index], parameter));
    const auto [place, is_new] = places.try_emplace(levels, groups.size());
    if (is_new) groups.push_back({.levels = std::move(levels)});
    groups[place->second].members.push_back(index);
  }
  return groups;
}

std::size_t count_with_partners(const std::vector<Group>& groups) {
  return std::count_if(groups.begin(), groups.end(),
                       [](const Group& group) { return group.members.size() > 1; });
}

// Those with the fewest values come first.
Names parameters_of(const std::vector<Series>& all) {
  std::map<std::string, std::set<std::string>> levels;
  for (const Series& series : all) {
    for (const auto& [name, level] : series.parameters) levels[name].insert(level);
  }
  Names names;
  for (const auto& entry : levels) names.push_back(entry.first);
  std::stable_sort(names.begin(), names.end(), [&](const std::string& a, const std::string& b) {
    return levels[a].size() < levels[b].size();
  });
  return names;
}

// A parameter that follows from the others, such as a benchmark's full name, tells nothing more.
Names parameters_that_tell_apart(const std::vector<Series>& all, const Names& within) {
  Names used = within;
  for (const std::string& name : parameters_of(all)) {
    const std::size_t count = group_by(all, used).size();
    used.push_back(name);
    if (group_by(all, used).size() == count) used.pop_back();
  }
  return {used.begin() + std::ssize(within), used.end()};
}

std::string variant_of(const Series& series, const Names& parameters, bool shows_side) {
  Names parts;
  if (shows_side) parts.push_back(series.side);
  for (const std::string& name : parameters) {
    const std::string level = level_of(series, name);
    if (shows_side && text::contains(parts[0], "{" + name + "}")) {
      parts[0] = text::replace_all(parts[0], "{" + name + "}", level);
    } else if (!level.empty()) {
      parts.push_back(level_text(name, level));
    }
  }
  std::erase(parts, "");
  return parts.empty() ? series.name : text::join(parts, ", ");
}

void check_parameters(const std::vector<Series>& all, const Names& within) {
  for (const std::string& name : within) {
    for (const Series& series : all) {
      if (series.parameters.contains(name)) continue;
      const Names known = parameters_of({{.parameters = series.parameters}});
      throw Error(
          "--within: " + text::quoted(series.name) + " has no parameter or column " + text::quoted(name) +
          "; " +
          (known.empty() ? "name one of -L or -P, or with --from a column" : "it has " + listed(known)));
    }
  }
}

std::size_t find_reference(const std::vector<Series>& all, const Study& study, const std::string& reference) {
  if (reference.empty()) return 0;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (reference == all[index].name || reference == study.variants[index]) return index;
  }
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (reference == all[index].side) return index;
    for (const auto& [name, level] : all[index].parameters) {
      const bool is_fixed = std::count(study.within.begin(), study.within.end(), name) > 0;
      if (!is_fixed && (reference == level || reference == name + "=" + level)) return index;
    }
  }
  Names variants;
  for (const std::size_t member : study.groups[0].members) variants.push_back(study.variants[member]);
  throw Error("--reference: " + text::quoted(reference) +
              " is neither a file nor one of the sides; they are " + listed(variants));
}

void hint_at_parameters(const std::vector<Series>& all, const Study& study, domain::Warnings& warnings) {
  Names flags;
  for (const std::string& name : parameters_of(all)) {
    Names within = study.within;
    within.push_back(name);
    if (count_with_partners(group_by(all, within)) > count_with_partners(study.groups))
      flags.push_back(text::shorten(text::shell_command({"--within", name}), 80));
  }
  if (flags.empty()) return;
  flags.resize(std::min(flags.size(), most_listed));
  warnings.push_back({"several_factors", "the runs differ in several ways, and all are compared with " +
                                             text::quoted(study.variants[0]) +
                                             "; to compare like with like, add " +
                                             text::join(flags, " or ")});
}

}  // namespace

std::string Study::title_of(const Group& group) const {
  Names parts;
  for (std::size_t index = 0; index < within.size(); ++index)
    parts.push_back(within[index] + " = " + group.levels[index]);
  return text::join(parts, ", ");
}

Study plan_study(const std::vector<Series>& all, const Names& within) {
  check_parameters(all, within);
  Study study{.within = within, .groups = group_by(all, within)};
  if (!within.empty() && count_with_partners(study.groups) == 0) {
    throw Error("--within leaves nothing to compare, as no two sets of runs agree in " + listed(within) +
                "; name only what is to be held fixed, such as the input's size");
  }
  const Names parameters = within.empty() ? Names() : parameters_that_tell_apart(all, within);
  const bool sides_differ =
      std::any_of(all.begin(), all.end(), [&](const Series& series) { return series.side != all[0].side; });
  for (const Series& series : all)
    study.variants.push_back(within.empty() ? series.name : variant_of(series, parameters, sides_differ));
  return study;
}

void arrange(std::vector<Series>& all, const Names& within, const std::string& reference) {
  Study study = plan_study(all, within);
  std::map<std::string, std::size_t> ranks = {{study.variants[find_reference(all, study, reference)], 0}};
  for (const std::string& variant : study.variants) ranks.try_emplace(variant, ranks.size());
  std::stable_partition(study.groups.begin(), study.groups.end(), [&](const Group& group) {
    return reference.empty() ||
           std::any_of(group.members.begin(), group.members.end(),
                       [&](std::size_t member) { return ranks[study.variants[member]] == 0; });
  });
  std::vector<Series> arranged;
  for (Group& group : study.groups) {
    std::stable_sort(group.members.begin(), group.members.end(), [&](std::size_t a, std::size_t b) {
      return ranks[study.variants[a]] < ranks[study.variants[b]];
    });
    for (const std::size_t member : group.members) arranged.push_back(std::move(all[member]));
  }
  all = std::move(arranged);
}

domain::Warnings find_design_flaws(const std::vector<Series>& all, const Study& study) {
  domain::Warnings warnings;
  hint_at_parameters(all, study, warnings);
  Names alone;
  Names unlike;
  std::optional<std::string> usual;
  for (const Group& group : study.groups) {
    const std::size_t first = group.members[0];
    if (group.members.size() == 1) {
      alone.push_back(all[first].name);
    } else if (!usual) {
      usual = study.variants[first];
    } else if (study.variants[first] != *usual) {
      unlike.push_back(study.title_of(group));
    }
  }
  if (!alone.empty())
    warnings.push_back({"no_partner", "no other set of runs matches " + listed(alone) +
                                          " under --within, so it is not compared"});
  if (!unlike.empty()) {
    warnings.push_back({"unlike_references", "the reference is " + text::quoted(usual.value_or("")) +
                                                 ", but a different one is used for " + listed(unlike)});
  }
  return warnings;
}

std::string level_text(const std::string& name, const std::string& level) {
  return text::parse_double(level) ? name + " = " + level : level;
}

std::string side_from_name(const Series& series) {
  const std::string& name = series.name;
  const auto is_in_word = [&](std::size_t at) {
    return at < name.size() && text::is_letter_or_digit(name[at]);
  };
  std::string side;
  for (std::size_t at = 0; at < name.size();) {
    const auto found =
        std::find_if(series.parameters.begin(), series.parameters.end(), [&](const auto& parameter) {
          const std::string& level = parameter.second;
          return !level.empty() && name.compare(at, level.size(), level) == 0 && !is_in_word(at - 1) &&
                 !is_in_word(at + level.size());
        });
    const bool is_level = found != series.parameters.end();
    side += is_level ? "{" + found->first + "}" : name.substr(at, 1);
    at += is_level ? found->second.size() : 1;
  }
  return side;
}

}  // namespace joules::compare
