#include "unwind/unwinder.hpp"

#include <map>
#include <unordered_map>

#include "unwind/module.hpp"

namespace joules::unwind {
namespace {

// The limit counts inlined frames too. A saved profile may have a few more.
constexpr std::size_t max_frames = 16'000;
// A script may delete a program right after its run. Each that is opened early holds a descriptor until it is
// sampled.
constexpr std::size_t max_eagerly_opened_modules = 500;
constexpr std::string_view deleted_mark = " (deleted)";

struct Region {
  std::uint64_t end;
  /// Added to an address, it gives the offset in the file.
  std::uint64_t to_offset;
  Module* module;
};

// The key is the address at which a region begins.
using AddressSpace = std::map<std::uint64_t, Region>;

void map_over(AddressSpace& space, std::uint64_t begin, const Region& region) {
  auto old = space.lower_bound(begin);
  if (old != space.begin() && std::prev(old)->second.end > begin) --old;
  while (old != space.end() && old->first < region.end) {
    if (old->second.end > region.end) space[region.end] = old->second;
    old->second.end = begin;
    old = old->first < begin ? std::next(old) : space.erase(old);
  }
  space[begin] = region;
}

const CodePoint* find_point(const AddressSpace& space, std::uint64_t address) {
  auto region = space.upper_bound(address);
  if (region == space.begin()) return nullptr;
  --region;
  if (address >= region->second.end) return nullptr;
  return &region->second.module->at(address + region->second.to_offset);
}

// The process's own view of the files comes first, for one in a container.
std::vector<std::string> paths_of(const sample::Mapping& mapping) {
  if (mapping.path == "[vdso]") return {mapping.path};
  if (mapping.inode == 0) return {};
  const std::string process = "/proc/" + std::to_string(mapping.pid);
  if (!mapping.path.ends_with(deleted_mark)) return {process + "/root" + mapping.path, mapping.path};
  // The file that has that name now is another build.
  const auto program = os::status(process + "/exe");
  return program && program->inode == mapping.inode ? std::vector{process + "/exe"}
                                                    : std::vector<std::string>{};
}

}  // namespace

struct Unwinder::State {
  std::vector<std::string> debug_folders;
  /// By path, inode and time of modification: a program that is rebuilt meanwhile is another module.
  std::map<std::tuple<std::string, std::uint64_t, std::int64_t>, Module> modules;
  std::unordered_map<int, AddressSpace> spaces;
  const FrameRule frame_pointer_rule = FrameRule::by_frame_pointer();
  Stack stack;
};

Unwinder::Unwinder(std::vector<std::string> debug_folders) : state_(std::make_unique<State>()) {
  state_->debug_folders = std::move(debug_folders);
  state_->debug_folders.emplace_back("/usr/lib/debug");
}

Unwinder::~Unwinder() = default;

void Unwinder::apply(const sample::Mapping& mapping) {
  if (mapping.begin >= mapping.end) return;
  std::string name = mapping.inode != 0 || mapping.path == "[vdso]" ? mapping.path : "";
  if (name.ends_with(deleted_mark)) name.resize(name.size() - deleted_mark.size());
  const std::int64_t modified_ns = os::status(name).value_or(os::FileStatus{}).modified_unix_ns;
  Module& module =
      state_->modules
          .try_emplace({name, mapping.inode, modified_ns}, name, paths_of(mapping), state_->debug_folders)
          .first->second;
  if (!name.starts_with("/usr/") && state_->modules.size() < max_eagerly_opened_modules) module.open();
  map_over(state_->spaces[mapping.pid], mapping.begin,
           {mapping.end, mapping.file_offset - mapping.begin, &module});
}

void Unwinder::apply(const sample::Fork& fork) {
  const auto parent = state_->spaces.find(fork.parent_pid);
  AddressSpace inherited = parent != state_->spaces.end() ? parent->second : AddressSpace{};
  state_->spaces[fork.pid] = std::move(inherited);
}

void Unwinder::apply(const sample::ImageEnd& end) { state_->spaces.erase(end.pid); }

const Stack& Unwinder::unwind(const sample::Sample& sample, std::span<const char> stack_bytes) {
  Stack& stack = state_->stack;
  stack.locations.clear();
  stack.is_complete = false;
  const auto space = state_->spaces.find(sample.pid);
  if (space == state_->spaces.end()) return stack;

  sample::Registers registers = sample.registers;
  const StackMemory memory{registers.general[sample::architecture.stack_pointer], stack_bytes};
  std::uint64_t address = registers.pc;
  const CodePoint* point = find_point(space->second, address);
  for (std::size_t frames = 0; point != nullptr && (frames += point->location.size()) <= max_frames;) {
    stack.locations.push_back(&point->location);
    stack.is_complete = point->is_outermost;
    const FrameRule& rule = point->rule ? *point->rule : state_->frame_pointer_rule;
    if (stack.is_complete || !rule.step(registers, memory)) break;
    // A return address may already belong to the next line or function; the byte before it is in the call.
    const std::uint64_t caller_address = registers.pc - (rule.is_signal_frame() ? 0 : 1);
    if (caller_address != address) point = find_point(space->second, caller_address);
    address = caller_address;
  }
  return stack;
}

std::vector<int> Unwinder::process_ids() const {
  std::vector<int> ids;
  ids.reserve(state_->spaces.size());
  for (const auto& [pid, space] : state_->spaces) ids.push_back(pid);
  return ids;
}

bool is_static_program(const std::string& path) {
  const auto file = symbols::ElfFile::open(path);
  return file && file->is_executable() && !file->has_interpreter();
}

}  // namespace joules::unwind
