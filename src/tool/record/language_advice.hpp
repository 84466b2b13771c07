// Why a profile lacks names or whole stacks, in the terms of the program's own language.
#pragma once

#include <map>
#include <string>

#include "domain/warning.hpp"
#include "profile/profile.hpp"
#include "unwind/unwinder.hpp"

namespace joules::record {

/// The samples of each language.
struct LanguageTally {
  std::map<symbols::Language, std::uint64_t> all;
  std::map<symbols::Language, std::uint64_t> cut;
  /// They pass through Python's interpreter, and through none of Python's functions.
  std::uint64_t without_python_frames = 0;

  void add(const unwind::Stack& stack);
};

struct LanguageAdvice {
  const LanguageTally& tally;
  bool has_jit_flag = false;
  /// 0 if Joules started the program.
  int attached_pid = 0;

  /// The likely cause of the stacks that are cut short, and its fix.
  std::string why_cut() const;
  /// `map_fault` is what was wrong with a perf map or a jitdump, or empty.
  domain::Warnings warnings(const profile::Profile& profile, const std::string& map_fault) const;
};

}  // namespace joules::record
