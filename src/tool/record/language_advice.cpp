#include "record/language_advice.hpp"

#include <algorithm>
#include <functional>

#include "profile/view.hpp"
#include "record/jit_switches.hpp"
#include "text/cpp_name.hpp"
#include "text/encoding.hpp"
#include "text/strings.hpp"
#include "text/units.hpp"

namespace joules::record {
namespace {

using symbols::Language;

constexpr double least_share_for_advice = 0.1;
// The interpreter runs some code of its own as it starts, before it names any.
constexpr std::uint64_t least_python_samples = 25;

Language commonest(const std::map<Language, std::uint64_t>& counts) {
  const auto most = std::max_element(counts.begin(), counts.end(),
                                     [](const auto& a, const auto& b) { return a.second < b.second; });
  return most != counts.end() ? most->first : Language::native;
}

bool is_generated(const profile::CallTable& calls, std::uint32_t function) {
  return calls.paths()[calls.functions()[function].module] == symbols::generated_module;
}

// The share of the CPU time in which, from the leaf outward, generated code of that name comes before any
// function that `hides_it`.
double share_under(const profile::Profile& profile, std::string_view name,
                   const std::function<bool(std::uint32_t)>& hides_it) {
  const profile::CallTable& calls = profile.calls;
  double cpu_seconds = 0;
  for (const profile::SiteCost& part : profile.costs) {
    calls.for_each_frame(calls.sites()[part.site], [&](std::uint32_t function, profile::SourceLine /*line*/) {
      const bool is_it = calls.functions()[function].name == name && is_generated(calls, function);
      if (is_it) cpu_seconds += part.cost.cpu_seconds;
      return !is_it && !hides_it(function);
    });
  }
  return cpu_seconds / profile.total.cpu_seconds;
}

// A method that is called seldom stays with the interpreter, however long the work that it asks for.
domain::Warnings interpreter_warnings(const profile::Profile& profile) {
  profile::View app(profile, profile::Scope::app);
  const double share = share_under(profile, symbols::java_interpreter_name,
                                   [&](std::uint32_t function) { return app.keeps(function); });
  if (!(share >= 2 * least_share_for_advice)) return {};
  const std::string pattern =
      (profile.filters.empty() ? "your.package." : text::printable(profile.filters.front())) + "*::*";
  return {{"interpreted_java",
           text::percent(share) +
               " of the CPU time is missing from `app` under methods that the JVM still interprets, which "
               "are all named Interpreter; to have yours compiled at once, start Java with " +
               text::shell_command({"-XX:CompileCommand=CompileThresholdScaling," + pattern + ",0.001"})}};
}

std::string way_to_generated_names(Language language, const LanguageAdvice& advice) {
  if (language == Language::native)
    return std::string(advice.has_jit_flag
                           ? "have"
                           : "--jit names the code of Python, Java, Node and .NET; for other code, have") +
           " its runtime write /tmp/perf-PID.map or a jitdump";
  if (advice.attached_pid != 0 && language == Language::java)
    return "run `jcmd " + std::to_string(advice.attached_pid) +
           " Compiler.perfmap` once, and then profile with --jit";
  if (advice.attached_pid != 0)
    return "--jit cannot reach a process that already runs, so start it with " + jit_assignment(language);
  if (!advice.has_jit_flag) return "profile with --jit";
  if (language == Language::python) return "they need Python 3.12 or later, started without -E and -I";
  return std::string(language == Language::java ? "--jit needs HotSpot 17 or later, and " : "--jit needs ") +
         "a /tmp that the program can write, and this setting to reach the program: " +
         jit_assignment(language);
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
      return "they are deeper than 64 KiB, or the JVM was between two frames";
    case Language::python:
      return "they are deeper than 64 KiB, which fewer than 80 named Python calls can fill, or on a "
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
  const bool has_generated_code =
      std::count(profile.calls.paths().begin(), profile.calls.paths().end(), symbols::generated_module) > 0;
  if (!has_generated_code && tally.without_python_frames == 0) return {};
  std::map<Language, std::uint64_t> generating = tally.all;
  generating.erase(Language::native);
  generating.erase(Language::go);
  const double unnamed_share = share_under(profile, text::unknown_name, [&](std::uint32_t function) {
    return is_generated(profile.calls, function);
  });
  if (unnamed_share >= least_share_for_advice) {
    return {{profile::unnamed_runtime_code,
             text::percent(unnamed_share) +
                 " of the CPU time is in generated code without a name, under [unknown]; " +
                 (map_fault.empty() ? "" : map_fault + "; ") +
                 way_to_generated_names(commonest(generating), *this)}};
  }
  const double python_share =
      static_cast<double>(tally.without_python_frames) / static_cast<double>(profile.sampling.total);
  if (python_share >= least_share_for_advice && tally.without_python_frames >= least_python_samples) {
    return {{profile::unnamed_runtime_code,
             text::percent(python_share) +
                 " of the samples show Python's interpreter, and not its functions; " +
                 way_to_generated_names(Language::python, *this)}};
  }
  return interpreter_warnings(profile);
}

}  // namespace joules::record
