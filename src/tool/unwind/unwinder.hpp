#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sample/event.hpp"
#include "symbols/location.hpp"

namespace joules::unwind {

struct Stack {
  /// The leaf first. Empty if the sample's own address is in no known mapping.
  std::vector<const symbols::Location*> locations;
  /// The stack reaches the start of the program or thread.
  bool is_complete = false;
};

/// Follows the mappings of all sampled processes, and turns their samples into stacks.
class Unwinder {
 public:
  /// Separate debug files are looked for in these folders, and in /usr/lib/debug.
  explicit Unwinder(std::vector<std::string> debug_folders = {});
  ~Unwinder();

  void apply(const sample::Mapping& mapping);
  void apply(const sample::Fork& fork);
  void apply(const sample::ImageEnd& end);

  /// The processes that were not seen to end.
  std::vector<int> process_ids() const;

  /// Valid until the next call.
  const Stack& unwind(const sample::Sample& sample, std::span<const char> stack_bytes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether the file is a program that starts without the dynamic linker, and so takes no preloaded library.
bool is_static_program(const std::string& path);

}  // namespace joules::unwind
