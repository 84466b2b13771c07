#include "unwind/unwinder.hpp"

#include <algorithm>

#include <fstream>

#include "joules/joules.hpp"
#include "os/system.hpp"
#include "text/strings.hpp"
#include "unwind/module.hpp"

namespace joules::unwind {
namespace {

// The limit counts inlined frames too. A saved profile may have a few more.
constexpr std::size_t max_frames = 16'000;
// Another CPU wrote the stack, so the walk would wait for each frame's cache line in turn.
constexpr std::size_t prefetched_frames = 16;
constexpr std::size_t prefetched_top_bytes = 1024;

// `find_point` takes a file and an offset. False if it returns null.
template <typename FindPoint>
bool walk(const AddressSpace& space, const sample::Sample& sample, const FindPoint& find_point,
          Stack& stack) {
  static const FrameRule frame_pointer_rule = FrameRule::by_frame_pointer();
  stack.locations.clear();
  stack.is_complete = false;
  sample::Registers registers = sample.registers;
  const std::uint64_t& stack_pointer = registers.general[sample::architecture.stack_pointer];
  const StackMemory memory{stack_pointer, sample.stack};
  for (std::size_t offset = 0; offset < prefetched_top_bytes; offset += 64)
    memory.prefetch(memory.begin + offset);
  const Region* region = nullptr;
  const CodePoint* point = nullptr;
  std::size_t frames = 0;
  for (std::uint64_t address = registers.pc;;) {
    if (point == nullptr) {
      if (region == nullptr || address < region->begin || address >= region->end)
        region = find_region(space, address);
      if (region == nullptr) return true;
      point = find_point(*region->file, address + region->to_offset);
      if (point == nullptr) return false;
    }
    frames += point->location.size();
    if (frames > max_frames) return true;
    stack.locations.push_back(&point->location);
    stack.is_complete = point->is_outermost;
    const FrameRule& rule = point->rule ? *point->rule : frame_pointer_rule;
    const std::uint64_t callee_stack_pointer = stack_pointer;
    if (stack.is_complete || !rule.step(registers, memory)) return true;
    const std::uint64_t guessed_frame =
        stack_pointer + prefetched_frames * (stack_pointer - callee_stack_pointer);
    memory.prefetch(guessed_frame - 1);
    memory.prefetch(guessed_frame - rule.saved_bytes());
    // A return address may already belong to the next line or function; the byte before it is in the call.
    const std::uint64_t caller_address = registers.pc - (rule.is_signal_frame() ? 0 : 1);
    if (caller_address != address) point = nullptr;
    address = caller_address;
  }
}

}  // namespace

Unwinder::Unwinder(std::vector<std::string> debug_folders) : debug_folders_(std::move(debug_folders)) {
  debug_folders_.emplace_back("/usr/lib/debug");
}

Module& Unwinder::module_of(const MappedFile& file) {
  Module* module = file.module();
  if (module == nullptr) {
    std::shared_ptr<Module>& missing = missing_[file.name()];
    if (!missing) missing = std::make_shared<Module>(file.name(), nullptr);
    module = missing.get();
  }
  if (!module->is_loaded()) loaded_.emplace_back(module->shared_from_this())->load(debug_folders_);
  return *module;
}

const Stack& Unwinder::unwind(const AddressSpace& space, const sample::Sample& sample) {
  walk(
      space, sample,
      [&](const MappedFile& file, std::uint64_t offset) { return &module_of(file).at(offset); }, stack_);
  return stack_;
}

const Stack& Unwinder::name_stack(const AddressSpace& space,
                                  std::span<const std::uint64_t> return_addresses) {
  stack_ = {};
  std::size_t frames = 0;
  for (const std::uint64_t return_address : return_addresses) {
    const Region* region = find_region(space, return_address - 1);
    if (region == nullptr) return stack_;
    const CodePoint& point = module_of(*region->file).at(return_address - 1 + region->to_offset);
    frames += point.location.size();
    if (frames > max_frames) return stack_;
    stack_.locations.push_back(&point.location);
    stack_.is_complete = point.is_outermost;
    if (stack_.is_complete) break;
  }
  return stack_;
}

const Stack& Unwinder::name_kernel_stack(std::span<const std::uint64_t> addresses) {
  if (!kernel_symbols_) {
    std::ifstream listing("/proc/kallsyms");
    kernel_symbols_.emplace(listing);
  }
  kernel_stack_.locations.clear();
  for (const std::uint64_t& address : addresses) {
    const bool is_leaf = &address == addresses.data();
    const symbols::Location* location = kernel_symbols_->find(address - (is_leaf ? 0 : 1));
    // Without its leaf, the stack would bill the time to a caller.
    if (location == nullptr && is_leaf) break;
    if (location != nullptr) kernel_stack_.locations.push_back(location);
  }
  return kernel_stack_;
}

std::vector<symbols::LateName> Unwinder::ask_debuginfod(const std::function<bool()>& is_wanted) {
  std::vector<symbols::LateName> names;
  for (const std::shared_ptr<Module>& module : loaded_) {
    if (!is_wanted()) break;
    for (const symbols::LateName& name : module->ask_debuginfod()) names.push_back(name);
  }
  return names;
}

std::string debuginfod_cache() {
  if (text::trim(os::environment("DEBUGINFOD_URLS").value_or("")).empty())
    throw Error("--debuginfod needs a server; set DEBUGINFOD_URLS to your distribution's");
  const std::string caches =
      os::environment("XDG_CACHE_HOME").value_or(os::environment("HOME").value_or("") + "/.cache");
  return os::environment("DEBUGINFOD_CACHE_PATH").value_or(caches + "/debuginfod_client");
}

bool unwind_if_known(const AddressSpace& space, const sample::Sample& sample, Stack& stack) {
  const auto find_point = [](const MappedFile& file, std::uint64_t offset) {
    const Module* module = file.module();
    return module != nullptr ? module->find(offset) : nullptr;
  };
  return walk(space, sample, find_point, stack);
}

}  // namespace joules::unwind
