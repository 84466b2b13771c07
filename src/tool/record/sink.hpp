#pragma once

#include "profile/recording.hpp"

namespace joules::record {

/// The provisional costs since the previous checkpoint, by the best fit known yet. Only a profile has any.
struct Recent {
  std::vector<profile::SiteCost> costs;
  double seconds = 0;

  void add(const attribute::Window& window, const attribute::WindowShares& shares);
  /// A whole second without energy had no reading, which is not 0 W.
  void mark_if_unread(const profile::Run& run);
};

/// Sees a recording grow. After begin(), a profile's calls come from another thread.
class Sink {
 public:
  virtual ~Sink() = default;

  /// This comes before the command starts. If it throws, the command does not start.
  virtual void begin(const profile::Recording& /*recording*/) {}
  virtual void add(const profile::Recording& /*recording*/, const attribute::Window& /*window*/) {}
  /// About every second, and at the end. The recording's run then covers exactly the windows so far.
  virtual void checkpoint(const profile::Recording& /*recording*/, const Recent& /*recent*/) {}

  /// Just before these functions of the profile get these names.
  virtual void rename(const profile::Recording& /*recording*/,
                      const std::map<std::uint32_t, profile::Function>& /*functions*/) {}

  /// Takes one more step, unless an earlier one failed. An Error ends this sink, and nothing else.
  template <typename Step>
  void attempt(Step step) {
    try {
      if (failure_.empty()) step();
    } catch (const Error& error) {
      failure_ = error.what();
    }
  }
  /// Empty while it works.
  const std::string& failure() const { return failure_; }

 private:
  std::string failure_;
};

using Sinks = std::vector<Sink*>;

/// For names that were found late.
void rename_functions(profile::Recording& recording, const Sinks& sinks,
                      const std::map<std::uint32_t, profile::Function>& functions);

}  // namespace joules::record
