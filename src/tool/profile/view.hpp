// `all` and `app`: the same samples, each charged to its innermost frame that the view keeps.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/doubt.hpp"
#include "profile/profile.hpp"

namespace joules::profile {

enum class Scope { all, app };

constexpr const char* to_string(Scope scope) { return scope == Scope::all ? "all" : "app"; }

struct CallTree {
  /// The keys are functions.
  Trie nodes;
  /// Each node's own cost. The root has what lies outside the view.
  std::vector<Cost> self;
  /// The node that took each of the costs from which the tree was built.
  std::vector<std::uint32_t> node_of_cost;
};

/// The doubt is that of `self`.
struct FunctionCost : Doubt {
  std::uint32_t function = 0;
  Cost self;
  /// The cost with that of its callees. Recursion counts once.
  Cost total;

  double mean_watts() const { return self.joules / self.cpu_seconds; }
};

struct PlacedFrame {
  std::uint32_t function = 0;
  /// Where in the function the sample was taken, or where it called the next frame.
  SourceLine line;
};

/// Namesakes in several modules are one function here. The profile must outlive the view, but may grow.
class View {
 public:
  View(const Profile& profile, Scope scope) : profile_(profile), scope_(scope) {}

  /// Call it when functions have been renamed.
  void forget() {
    kept_functions_.clear();
    site_functions_.clear();
  }
  bool keeps(std::uint32_t function);
  /// Nothing for a site outside the view.
  std::optional<std::uint32_t> function_of_site(std::uint32_t site);
  /// At most `most` of the frames that the view keeps, the leaf first.
  std::vector<PlacedFrame> frames_of_site(std::uint32_t site, std::size_t most = SIZE_MAX);
  CallTree tree(std::span<const SiteCost> costs);
  /// The functions of the whole profile, by falling self energy.
  std::vector<FunctionCost> functions();
  /// The doubt of each function's total, by the function's number.
  std::vector<Doubt> total_doubts();
  double outside_joules();

 private:
  /// Gives `charge` each cost, once for each function on its stack.
  template <typename Charge>
  void charge_callers(Charge charge);

  const Profile& profile_;
  Scope scope_;
  std::vector<bool> kept_functions_;
  std::vector<std::optional<std::uint32_t>> site_functions_;
};

/// A prefix of the qualified name, return type aside. Anonymous namespaces may be left out of it. Rust's
/// methods match by their type and by their trait.
bool matches_filter(std::string_view function_name, std::string_view prefix);

/// The code of the warning that a language's runtime did not name its functions.
inline constexpr const char* unnamed_runtime_code = "unnamed_runtime_code";

/// Warns of each filter that matches nothing, naming prefixes that would, or of an empty `app`.
domain::Warnings filter_warnings(const Profile& profile);

}  // namespace joules::profile
