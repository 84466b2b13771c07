#include "process/user.hpp"

namespace joules::process {

// An elevated process is still its caller's.
std::optional<User> find_caller() { return std::nullopt; }

void hand_over(const std::string& /*path*/, const std::optional<User>& /*user*/) {}

}  // namespace joules::process
