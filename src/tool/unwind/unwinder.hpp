#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sample/event.hpp"
#include "symbols/location.hpp"
#include "unwind/address_space.hpp"

namespace joules::unwind {

struct Stack {
  /// The leaf first. Empty if the sample's own address is in no known mapping.
  std::vector<const symbols::Location*> locations;
  /// The stack reaches the start of the program or thread.
  bool is_complete = false;
};

/// Turns samples into stacks, and reads the programs and libraries that they pass through.
class Unwinder {
 public:
  /// Separate debug files are looked for in these folders, and in /usr/lib/debug.
  explicit Unwinder(std::vector<std::string> debug_folders = {});

  /// Valid until the next call. Its locations live as long as the unwinder.
  const Stack& unwind(const AddressSpace& space, const sample::Sample& sample);

 private:
  Module& module_of(const MappedFile& file);

  std::vector<std::string> debug_folders_;
  std::vector<std::shared_ptr<Module>> loaded_;
  /// By name, they stand in for the files that could not be opened.
  std::map<std::string, std::shared_ptr<Module>> missing_;
  Stack stack_;
};

/// The same on any thread and without reading a file. False if an Unwinder has yet to see one of the
/// addresses.
bool unwind_if_known(const AddressSpace& space, const sample::Sample& sample, Stack& stack);

}  // namespace joules::unwind
