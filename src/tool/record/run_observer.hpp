#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "profile/run.hpp"
#include "profile/slice.hpp"

namespace joules::record {

/// Sees a run's readings as they are taken.
class RunObserver {
 public:
  virtual ~RunObserver() = default;
  /// Before the command starts, which it will not if this throws.
  virtual void begin(int pid, const std::vector<std::string>& domain_names) = 0;
  virtual void add(const profile::Slice& slice) = 0;
  /// About every second, with a run that covers exactly the slices so far and has no ledger yet.
  virtual void checkpoint(const profile::Run& /*so_far*/) {}
  virtual void end(const profile::Run& run) = 0;
};

/// Several observers. Once the command runs, one that throws Error is dropped, and the run goes on.
class RunObservers final : public RunObserver {
 public:
  void attach(std::unique_ptr<RunObserver> observer) { observers_.push_back(std::move(observer)); }
  const std::vector<std::string>& failures() const { return failures_; }

  void begin(int pid, const std::vector<std::string>& domain_names) override;
  void add(const profile::Slice& slice) override;
  void checkpoint(const profile::Run& so_far) override;
  void end(const profile::Run& run) override;

 private:
  void tell_each(const std::function<void(RunObserver&)>& tell);

  std::vector<std::unique_ptr<RunObserver>> observers_;
  std::vector<std::string> failures_;
};

}  // namespace joules::record
