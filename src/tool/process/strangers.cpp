#include "process/strangers.hpp"

#include "text/strings.hpp"

namespace joules::process {

std::string whole_name(const std::string& name, const std::vector<std::string>& arguments) {
  constexpr std::size_t kept_bytes = 15;
  for (std::size_t index = 0; name.size() == kept_bytes && index < arguments.size() && index < 2; ++index) {
    const std::string_view file = text::base_name(arguments[index]);
    if (file.starts_with(name) && !text::contains(file, " ")) return std::string(file);
  }
  return name;
}

}  // namespace joules::process
