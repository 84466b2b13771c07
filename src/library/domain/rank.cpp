#include "domain/rank.hpp"

#include <algorithm>

#include "os/system.hpp"
#include "text/strings.hpp"

namespace joules::domain {

std::string Rank::describe() const {
  return "rank " + std::to_string(number) +
         (count == unknown_rank_count ? "" : " of " + std::to_string(count));
}

std::string fill_placeholders(std::string_view pattern, const std::optional<Rank>& rank) {
  std::string filled;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::string_view pair = pattern.substr(at, 2);
    if (pair == "%r") {
      filled += std::to_string(rank ? rank->number : 0);
    } else if (pair == "%j") {
      filled += rank ? rank->job : unnamed_job;
    } else if (pair == "%h") {
      filled += safe_in_file_name(os::host_name());
    } else {
      filled += pattern[at];
      if (pair != "%%") continue;
    }
    ++at;
  }
  return filled;
}

bool has_rank_placeholder(std::string_view pattern) {
  return fill_placeholders(pattern, Rank{.number = 0}) != fill_placeholders(pattern, Rank{.number = 1});
}

void write_rank(text::JsonWriter& json, const Rank& rank) {
  json.begin_object().key("launcher").string(rank.launcher).key("job").string(rank.job);
  json.key("number").integer(rank.number).key("count");
  rank.count == unknown_rank_count ? json.null() : json.integer(rank.count);
  json.key("host").string(rank.host);
  json.key("allotted_cpus").integer(rank.allotted_cpus);
  json.key("unix_ns").integer(rank.unix_ns).key("monotonic_ns").integer(rank.monotonic_ns).end();
}

std::string safe_in_file_name(std::string_view name) {
  std::string safe(name.substr(0, 100));
  const auto is_unsafe = [](char c) {
    return !text::is_letter_or_digit(c) && !text::contains("_+-.", {&c, 1});
  };
  std::replace_if(safe.begin(), safe.end(), is_unsafe, '_');
  if (safe.empty() || safe.starts_with('.') || safe.starts_with('-')) safe.insert(0, "_");
  return safe;
}

}  // namespace joules::domain
