// Entering and leaving regions, and the one recorder of the process.
#include "joules/region.hpp"

#include <utility>

#include "domain/measurement.hpp"
#include "region/exit.hpp"
#include "region/recorder.hpp"

namespace joules {
namespace {

using region::InsideRecorder;
using region::RegionPlace;
using region::RegionRecorder;
using region::RegionThread;

struct Recording {
  RegionRecorder recorder;
  /// That of the parent process: abandoned, since a thread that fork left behind may hold its locks.
  Recording* inherited = nullptr;
};

// All are initialised before any code runs and never destroyed, so static objects may use regions.
std::atomic<Recording*> recording{nullptr};
Recording* parents_recording = nullptr;
std::atomic<std::size_t> threads_seen{0};
/// Threads up to this number were the parent's.
std::size_t threads_before_fork = 0;
thread_local RegionThread* this_thread = nullptr;

RegionRecorder& recorder() { return recording.load()->recorder; }

void forget_parent() {
  if (Recording* parents = recording.exchange(nullptr)) parents_recording = parents;
  threads_before_fork = threads_seen;
  this_thread = nullptr;
}

void end_thread(void* argument) {
  const InsideRecorder inside;
  this_thread = nullptr;
  RegionThread& thread = *static_cast<RegionThread*>(argument);
  if (thread.number > threads_before_fork) recorder().registry().remove_thread(thread);
}

RegionThread* begin_thread() {
  static const os::ThreadExitHook exit_hook = [] {
    os::on_fork(nullptr, nullptr, forget_parent);
    return os::ThreadExitHook(end_thread);
  }();
  if (recording == nullptr) {
    auto* fresh = new Recording{.inherited = parents_recording};
    if (Recording* none = nullptr; !recording.compare_exchange_strong(none, fresh)) delete fresh;
  }
  if (recorder().start()) region::write_regions_at_exit();
  RegionThread& thread = recorder().registry().add_thread(++threads_seen);
  if (!exit_hook.arm(&thread)) {
    recorder().registry().remove_thread(thread);
    throw std::bad_alloc();
  }
  recorder().ensure_poller();
  return &thread;
}

[[gnu::noinline]] RegionPlace* first_visit(std::string_view name) noexcept {
  if (InsideRecorder::now()) return nullptr;
  const InsideRecorder inside;
  // Hidden meanwhile, so that a region in operator new cannot search a table that is being changed.
  RegionThread* thread = std::exchange(this_thread, nullptr);
  RegionPlace* inner = nullptr;
  try {
    if (thread == nullptr) thread = begin_thread();
    inner = &recorder().registry().add_inner(*thread, name);
  } catch (const std::exception&) {
    if (recording != nullptr) recorder().ran_out_of_memory = true;
  }
  this_thread = thread;
  return inner;
}

joules_region enter(std::string_view name) noexcept {
  RegionThread* thread = this_thread;
  RegionPlace* inner = thread != nullptr ? thread->find_inner(name) : nullptr;
  if (inner == nullptr) {
    inner = first_visit(name);
    if (inner == nullptr) return {};
    thread = this_thread;
  }
  const joules_region region{.outer = &thread->place(), .thread = thread->number, .depth = ++thread->depth};
  thread->enter(*inner);
  return region;
}

void leave(const joules_region& region) noexcept {
  RegionThread* thread = this_thread;
  if (thread == nullptr || thread->number != region.thread) {
    if (region.thread > threads_before_fork) recorder().left_in_another_thread = true;
    return;
  }
  if (region.depth != thread->depth) {
    recorder().left_out_of_order = true;
    if (region.depth > thread->depth) return;
  }
  thread->depth = region.depth - 1;
  thread->move_to(*static_cast<RegionPlace*>(region.outer));
}

}  // namespace

inline namespace v1 {

Region::Region(std::string_view name) noexcept : open_(enter(name)) {}
Region::~Region() { leave(open_); }

RegionTable regions() {
  return detail::Access::wrap<RegionTable>(recording != nullptr ? recorder().table()
                                                                : detail::RegionTableData{});
}

}  // namespace v1
}  // namespace joules

joules_region joules_region_enter(const char* name) {
  return name != nullptr ? joules::enter(name) : joules_region{};
}

void joules_region_leave(joules_region* region) {
  if (region != nullptr) joules::leave(std::exchange(*region, {}));
}
