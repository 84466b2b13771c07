#include <libproc.h>
#include <sys/resource.h>

#include <algorithm>

#include "source/cpu/process_energy.hpp"
#include "source/sources.hpp"

namespace joules::source {
namespace {

std::vector<process_energy::Process> list_process_energies() {
  constexpr int room_for_new_ones = 64;
  std::vector<pid_t> ids(std::max(0, ::proc_listallpids(nullptr, 0)) + room_for_new_ones);
  ids.resize(std::max(0, ::proc_listallpids(ids.data(), static_cast<int>(ids.size() * sizeof(pid_t)))));
  std::vector<process_energy::Process> processes;
  for (const pid_t id : ids) {
    rusage_info_v6 usage{};
    if (::proc_pid_rusage(id, RUSAGE_INFO_V6, reinterpret_cast<rusage_info_t*>(&usage)) == 0)
      processes.push_back({id, usage.ri_proc_start_abstime, usage.ri_energy_nj});
  }
  return processes;
}

}  // namespace

Finding find_process_energy(const Settings& /*settings*/) {
  return process_energy::find_in(list_process_energies);
}

}  // namespace joules::source
