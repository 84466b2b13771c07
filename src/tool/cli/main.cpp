#include "cli/command.hpp"
#include "process/child.hpp"
#include "workflow/console.hpp"

int main(int argc, char** argv) {
  using namespace joules;
  try {
    const std::vector<std::string> words = workflow::utf8_arguments(argc, argv);
    std::vector<const char*> pointers(words.size() + 1);
    for (std::size_t index = 0; index < words.size(); ++index) pointers[index] = words[index].c_str();
    const cli::Command profile = cli::profile_command();
    // Where there is no profiler, it refuses whatever its flags are.
    if (words.size() > 1 && words[1] == profile.name && profile.flags.empty()) return profile.run();
    return cli::dispatch(cli::all_commands(), static_cast<int>(words.size()), pointers.data());
  } catch (const process::LaunchError& error) {
    workflow::say(error.what());
    return error.exit_status;
  } catch (const std::exception& error) {
    workflow::say(error.what());
    return process::own_failure_status;
  }
}
