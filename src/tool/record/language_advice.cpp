#include "record/language_advice.hpp"

#include <algorithm>

#include "profile/view.hpp"
#include "record/jit_switches.hpp"
#include "text/cpp_name.hpp"
#include "text/units.hpp"

namespace joules::record {
namespace {

using symbols::Language;

constexpr double least_share_for_advice = 0.1;

Language commonest(const std::map<Language, std::uint64_t>& counts) {
  const auto most = std::max_element(counts.begin(), counts.end(),
                                     [](const auto& a, const auto& b) { return a.second < b.second; });
  return most != counts.end() ? most->first : Language::native;
}

// The share of the CPU time whose innermost generated code has no name.
double unnamed_generated_share(const profile::Profile& profile) {
  const profile::CallTable& calls = profile.calls;
  double cpu_seconds = 0;
  for (const profile::SiteCost& part : profile.costs) {
    calls.for_each_frame(calls.sites()[part.site], [&](std::uint32_t number, profile::SourceLine /*line*/) {
      const profile::Function& function = calls.functions()[number];
      if (calls.paths()[function.module] != symbols::generated_module) return true;
      if (function.name == text::unknown_name) cpu_seconds += part.cost.cpu_seconds;
      return false;
    });
  }
  return cpu_seconds / profile.total.cpu_seconds;
}

std::string way_to_generated_names(Language language, const LanguageAdvice& advice) {
  if (language == Language::native)
    return std::string(advice.has_jit_flag ? "have"
                                           : "--jit names that of Python, Java, Node and .NET; else have") +
           " its runtime write /tmp/perf-PID.map or a jitdump";
  if (advice.attached_pid != 0 && language == Language::java)
    return "run `jcmd " + std::to_string(advice.attached_pid) +
           " Compiler.perfmap` once, and then profile with --jit";
  if (advice.attached_pid != 0)
    return "--jit cannot reach a process that already runs, so start it with " + jit_assignment(language);
  if (!advice.has_jit_flag) return "profile with --jit";
  if (language == Language::python) return "they need Python 3.12 or later, started without -E and -I";
  return std::string(language == Language::java ? "--jit needs HotSpot 17 or later, and " : "--jit needs ") +
         "a /tmp that the program can write, and this to reach it: " + jit_assignment(language);
}

}  // namespace

void LanguageTally::add(const unwind::Stack& stack) {
  ++all[stack.language];
  if (!stack.is_complete) ++cut[stack.language];
  if (stack.language == Language::python && !stack.has_generated_frames) ++without_python_frames;
}

std::string LanguageAdvice::why_cut() const {
  switch (commonest(tally.cut)) {
    case Language::java:
      if (attached_pid != 0)
        return "the JVM keeps no frame pointers unless it is started with -XX:+PreserveFramePointer";
      if (!has_jit_flag) return "the JVM keeps no frame pointers unless it is told to; profile with --jit";
      return "they are deeper than 64 KiB, or the JVM was between two frames, as it is in one sample of a "
             "hundred";
    case Language::python:
      return "they are deeper than 64 KiB, which is about 100 calls of Python with their names, or on a "
             "greenlet's stack";
    case Language::node:
    case Language::dotnet:
    case Language::go:
      return "they are deeper than 64 KiB, or the runtime was changing stacks; only less recursion helps";
    default:
      return "they are deeper than 64 KiB, on a coroutine's stack, or in code whose file or unwind table is "
             "missing; move large arrays off the stack, or build with -fasynchronous-unwind-tables";
  }
}

domain::Warnings LanguageAdvice::warnings(const profile::Profile& profile,
                                          const std::string& map_fault) const {
  domain::Warnings found;
  std::map<Language, std::uint64_t> generating = tally.all;
  generating.erase(Language::native);
  generating.erase(Language::go);
  if (const double share = unnamed_generated_share(profile); share >= least_share_for_advice) {
    found.push_back({profile::unnamed_runtime_code,
                     text::percent(share) +
                         " of the CPU time is in generated code without a name, under [unknown]; " +
                         (map_fault.empty() ? "" : map_fault + "; ") +
                         way_to_generated_names(commonest(generating), *this)});
  } else if (const double python = static_cast<double>(tally.without_python_frames) /
                                   static_cast<double>(profile.sampling.total);
             python >= least_share_for_advice) {
    found.push_back({profile::unnamed_runtime_code,
                     text::percent(python) +
                         " of the samples show Python's interpreter, and not its functions; " +
                         way_to_generated_names(Language::python, *this)});
  }
  return found;
}

}  // namespace joules::record
