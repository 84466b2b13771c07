#include "record/run_observer.hpp"

namespace joules::record {

void RunObservers::begin(int pid, const std::vector<std::string>& domain_names) {
  for (const auto& observer : observers_) observer->begin(pid, domain_names);
}

void RunObservers::add(const profile::Slice& slice) {
  tell_each([&](RunObserver& observer) { observer.add(slice); });
}

void RunObservers::checkpoint(const profile::Run& so_far) {
  tell_each([&](RunObserver& observer) { observer.checkpoint(so_far); });
}

void RunObservers::end(const profile::Run& run) {
  tell_each([&](RunObserver& observer) { observer.end(run); });
}

void RunObservers::tell_each(const std::function<void(RunObserver&)>& tell) {
  std::erase_if(observers_, [&](const auto& observer) {
    try {
      tell(*observer);
      return false;
    } catch (const Error& error) {
      failures_.emplace_back(error.what());
      return true;
    }
  });
}

}  // namespace joules::record
