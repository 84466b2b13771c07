#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace joules::domain {

struct Warning {
  /// The cause, and after a colon its subject if it can have several: "unavailable_domain:dram-0". Warnings
  /// of one code differ only in their details. It is empty in a file from before there were codes.
  std::string code;
  /// The text is for people, and no code parses it.
  std::string text;

  bool operator==(const Warning& other) const { return text == other.text; }
};

using Warnings = std::vector<Warning>;

/// The codes on which other code acts.
inline constexpr const char* estimate_code = "estimate";
inline constexpr const char* time_shares_code = "time_shares";
inline constexpr const char* busy_machine_code = "busy_machine";
inline constexpr const char* cut_short_code = "cut_short";

inline void append(Warnings& all, const Warnings& more) { all.insert(all.end(), more.begin(), more.end()); }

inline bool contains(const Warnings& all, const Warning& warning) {
  return std::find(all.begin(), all.end(), warning) != all.end();
}

inline std::vector<std::string> texts_of(const Warnings& warnings) {
  std::vector<std::string> texts;
  texts.reserve(warnings.size());
  for (const Warning& warning : warnings) texts.push_back(warning.text);
  return texts;
}

}  // namespace joules::domain
