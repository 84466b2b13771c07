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

bool is_generated(const MappedFile& file) {
  return file.may_be_generated() && (file.module() == nullptr || !file.module()->has_file());
}

// For code without an unwind table. `callee` is null for the leaf.
const FrameRule& guess_rule(const AddressSpace& space, const CodePoint& point, const CodePoint* callee,
                            const sample::Registers& registers, const StackMemory& memory) {
  static const FrameRule by_frame_pointer = FrameRule::by_frame_pointer();
  static const FrameRule frameless = FrameRule::at_function_entry();
  static const FrameRule of_trampoline = FrameRule::of_fixed_frame(8);
  if (!sample::architecture.call_pushes_return_address) return by_frame_pointer;
  const std::uint64_t stack_pointer = registers.general[sample::architecture.stack_pointer];
  // Before Python 3.14 a trampoline only lowers the stack pointer, where it now pushes the frame pointer.
  if (point.role == Role::python_trampoline ||
      (callee != nullptr && callee->role == Role::python_evaluator && point.is_generated))
    return registers.general[sample::architecture.frame_pointer] == stack_pointer ? by_frame_pointer
                                                                                  : of_trampoline;
  // The frame pointer would skip the function that a stub without a frame works for.
  const Region* caller = point.role == Role::stub && callee == nullptr
                             ? find_region(space, memory.read(stack_pointer).value_or(0))
                             : nullptr;
  return caller != nullptr && is_generated(*caller->file) ? frameless : by_frame_pointer;
}

// Adds frames from the leaf outward.
class StackFiller {
 public:
  explicit StackFiller(Stack& stack) : stack_(stack) {
    stack.locations.clear();
    stack.is_complete = stack.has_generated_frames = false;
    stack.language = symbols::Language::native;
  }

  // False if there is no room for it.
  bool add(const CodePoint& point) {
    frames_ += point.location.size();
    if (frames_ > max_frames) return false;
    // An OpenMP thread that spins is in that loop, or in a helper of the runtime's, which may yield the CPU.
    if (point.role == Role::openmp_spin && helpers_left_ >= 0) {
      stack_.locations = {point.spinning};
      helpers_left_ = -1;
    } else {
      stack_.locations.push_back(&point.location);
      if (point.role != Role::yield_or_clock)
        helpers_left_ = point.role == Role::openmp_runtime ? helpers_left_ - 1 : -1;
    }
    stack_.is_complete = point.is_outermost;
    stack_.has_generated_frames |= point.is_generated;
    if (stack_.language == symbols::Language::native) stack_.language = point.language;
    return true;
  }

 private:
  Stack& stack_;
  std::size_t frames_ = 0;
  int helpers_left_ = 1;
};

// `find_point` takes a region and an address. False if it returns null.
template <typename FindPoint>
bool walk(const AddressSpace& space, const sample::Sample& sample, const FindPoint& find_point,
          Stack& stack) {
  StackFiller filler(stack);
  sample::Registers registers = sample.registers;
  const std::uint64_t& stack_pointer = registers.general[sample::architecture.stack_pointer];
  const StackMemory memory{stack_pointer, sample.stack};
  for (std::size_t offset = 0; offset < prefetched_top_bytes; offset += 64)
    memory.prefetch(memory.begin + offset);
  const Region* region = nullptr;
  const CodePoint* point = nullptr;
  const CodePoint* callee = nullptr;
  for (std::uint64_t address = registers.pc;;) {
    if (point == nullptr) {
      if (region == nullptr || address < region->begin || address >= region->end)
        region = find_region(space, address);
      if (region == nullptr) return true;
      if (callee == nullptr) stack.language = region->file->image()->language();
      point = find_point(*region, address);
      if (point == nullptr) return false;
    }
    if (!filler.add(*point)) return true;
    const FrameRule& rule = point->rule ? *point->rule : guess_rule(space, *point, callee, registers, memory);
    callee = point;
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

const CodePoint& Unwinder::point_at(const Region& region, std::uint64_t address, std::int64_t time_ns) {
  return is_generated(*region.file) ? generated_.at(region.file->image(), address, time_ns)
                                    : module_of(*region.file).at(address + region.to_offset);
}

const Stack& Unwinder::unwind(const AddressSpace& space, const sample::Sample& sample) {
  const std::int64_t time_ns = std::max(sample.user.end_ns, sample.kernel.end_ns);
  walk(
      space, sample,
      [&](const Region& region, std::uint64_t address) { return &point_at(region, address, time_ns); },
      stack_);
  return stack_;
}

const Stack& Unwinder::name_stack(const AddressSpace& space,
                                  std::span<const std::uint64_t> return_addresses) {
  StackFiller filler(stack_);
  for (const std::uint64_t return_address : return_addresses) {
    const Region* region = find_region(space, return_address - 1);
    if (region == nullptr || !filler.add(point_at(*region, return_address - 1, INT64_MAX)) ||
        stack_.is_complete)
      break;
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
  const auto find_point = [](const Region& region, std::uint64_t address) {
    const Module* module = region.file->module();
    return module != nullptr && !is_generated(*region.file) ? module->find(address + region.to_offset)
                                                            : nullptr;
  };
  return walk(space, sample, find_point, stack);
}

}  // namespace joules::unwind
