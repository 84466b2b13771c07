// Processes that Joules did not start: those that --pid names, and the rest of the machine's.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace joules::process {

inline constexpr const char* cannot_attach = "--pid needs Linux; start the program under Joules instead";

struct Stranger {
  int pid = 0;
  int parent = 0;
  std::string name;
  std::vector<std::string> arguments;
  /// In the time for which it was watched.
  double cpu_seconds = 0;
  /// It descends from Joules, as a command that drives the program does.
  bool is_launched = false;
};

/// Linux keeps 15 bytes of a name. The rest may be in the program's or the script's path.
std::string whole_name(const std::string& name, const std::vector<std::string>& arguments);

/// Throws Error unless it is a running process.
Stranger identify(int pid);
/// Whether it has ended.
bool is_gone(int pid);

/// Finds who else runs on the machine. One that starts and ends between two looks is missed.
class NeighbourWatch {
 public:
  /// These processes and their descendants are no neighbours, and nor is Joules. It takes a first look.
  explicit NeighbourWatch(const std::vector<int>& program_pids);
  NeighbourWatch(const NeighbourWatch&) = delete;
  NeighbourWatch& operator=(const NeighbourWatch&) = delete;
  ~NeighbourWatch();

  /// It is skipped if the previous one took long.
  void look();
  /// Takes a last look, and gives those that have run, without their arguments. None but on Linux.
  std::vector<Stranger> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace joules::process
