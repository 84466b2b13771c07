#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sample/event.hpp"
#include "symbols/kernel_symbols.hpp"
#include "unwind/address_space.hpp"
#include "unwind/generated_code.hpp"

namespace joules::unwind {

struct Stack {
  /// The leaf first. Empty if the sample's own address is in no known mapping.
  std::vector<const symbols::Location*> locations;
  /// The stack reaches the start of the program or thread.
  bool is_complete = false;
  /// That of the process's runtime, or else of the innermost frame which has one.
  symbols::Language language = symbols::Language::native;
  bool has_generated_frames = false;
};

/// Turns samples into stacks, and reads the programs and libraries that they pass through.
class Unwinder {
 public:
  /// Separate debug files are looked for in these folders, and in /usr/lib/debug.
  explicit Unwinder(std::vector<std::string> debug_folders = {});

  /// Valid until the next call. Its locations live as long as the unwinder.
  const Stack& unwind(const AddressSpace& space, const sample::Sample& sample);
  /// The same for a stack that was unwound already: its return addresses, the leaf first.
  const Stack& name_stack(const AddressSpace& space, std::span<const std::uint64_t> return_addresses);
  /// The same for the kernel's addresses, the leaf first. It is empty if the kernel hides its names.
  const Stack& name_kernel_stack(std::span<const std::uint64_t> addresses);
  /// For each module with unnamed functions, while `is_wanted`. It uses the network, so nothing may be
  /// measured.
  std::vector<symbols::LateName> ask_debuginfod(const std::function<bool()>& is_wanted);
  GeneratedCode& generated() { return generated_; }

 private:
  Module& module_of(const MappedFile& file);
  const CodePoint& point_at(const Region& region, std::uint64_t address, std::int64_t time_ns);

  std::vector<std::string> debug_folders_;
  std::vector<std::shared_ptr<Module>> loaded_;
  /// By name, they stand in for the files that could not be opened.
  std::map<std::string, std::shared_ptr<Module>> missing_;
  GeneratedCode generated_;
  Stack stack_;
  std::optional<symbols::KernelSymbols> kernel_symbols_;
  Stack kernel_stack_;
};

/// The folder in which debuginfod keeps its downloads. Throws Error if no server is set.
std::string debuginfod_cache();

/// Unwinds on any thread and without reading a file. False if an Unwinder has yet to see one of the
/// addresses, and for generated code, whose names change.
bool unwind_if_known(const AddressSpace& space, const sample::Sample& sample, Stack& stack);

}  // namespace joules::unwind
