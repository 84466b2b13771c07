// Preloaded, it gives a process the host name in SIM_HOST. That needs no privilege, as a UTS namespace would.
#include <cstdio>
#include <cstdlib>

extern "C" int gethostname(char* name, std::size_t size) noexcept {
  const char* host = std::getenv("SIM_HOST");
  return std::snprintf(name, size, "%s", host != nullptr ? host : "localhost") < 0 ? -1 : 0;
}
