#include "os/dynamic_library.hpp"
#include "os/system.hpp"
#include "source/sources.hpp"

namespace joules::source {

Finding find_power_gadget(const Settings& /*settings*/) {
  const std::string name = sizeof(void*) == 8 ? "EnergyLib64.dll" : "EnergyLib32.dll";
  // Power Gadget's installer sets the variable.
  const std::string folder = os::environment("IPG_Dir").value_or("");
  const os::DynamicLibrary library({(folder.empty() ? name : folder + "\\" + name).c_str(), name.c_str()});
  if (!library) return {.reason = "not installed: " + name + " was not found"};
  return power_gadget::find_in(library);
}

}  // namespace joules::source
