#include "profile/task_table.hpp"

#include <map>
#include <string_view>

namespace joules::profile {

std::vector<std::uint32_t> TaskTable::kind_of_task() const {
  const auto stem = [](std::string_view name) {
    return name.substr(0, name.find_last_not_of("0123456789") + 1);
  };
  std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> numbers;
  std::vector<std::uint32_t> kinds;
  kinds.reserve(threads.size());
  for (const Thread& thread : threads) {
    const std::pair key(stem(processes[thread.process].name), stem(thread.name));
    kinds.push_back(numbers.try_emplace(key, static_cast<std::uint32_t>(numbers.size())).first->second);
  }
  return kinds;
}

}  // namespace joules::profile
