#include <memory>
#include <new>

#include "os/thread.hpp"
#include "os/windows.hpp"

namespace joules::os {
namespace {

template <typename Answer>
std::optional<Answer> query_thread(HANDLE thread, ULONG question) {
  static const auto query =
      find_loaded<LONG WINAPI(HANDLE, ULONG, void*, ULONG, ULONG*)>(L"ntdll", "NtQueryInformationThread");
  Answer answer{};
  if (query == nullptr || query(thread, question, &answer, sizeof answer, nullptr) < 0) return std::nullopt;
  return answer;
}

constexpr ULONG is_last_question = 12;  // ThreadAmILastThread
constexpr ULONG state_question = 40;    // ThreadSystemThreadInformation
constexpr ULONG waiting_state = 5;

// SYSTEM_THREAD_INFORMATION, of which MinGW's headers have another version.
struct ThreadState {
  LARGE_INTEGER times[3];
  ULONG wait_time;
  void* start_and_ids[3];
  LONG priorities[2];
  ULONG context_switches;
  ULONG state;
  ULONG wait_reason;
};

File open_thread(std::int64_t id) {
  return adopt(::OpenThread(THREAD_QUERY_INFORMATION, FALSE, static_cast<DWORD>(id)));
}

struct ExitCall {
  void (*function)(void*);
  void* argument;
  DWORD thread_id;
};

// Windows also calls this as the process ends, and as another thread deletes a fiber.
void WINAPI call_at_thread_exit(void* slot) {
  static const auto is_shutting_down = find_loaded<BOOLEAN WINAPI()>(L"ntdll", "RtlDllShutdownInProgress");
  if (slot == nullptr || (is_shutting_down != nullptr && is_shutting_down())) return;
  const std::unique_ptr<ExitCall> call(static_cast<ExitCall*>(slot));
  if (call->thread_id == ::GetCurrentThreadId()) call->function(call->argument);
}

}  // namespace

ThreadProbe::ThreadProbe() noexcept : id_(::GetCurrentThreadId()), clock_(id_) {}

std::optional<std::int64_t> ThreadProbe::cpu_ns() const noexcept {
  const File thread = open_thread(clock_);
  FILETIME start, end, kernel, user;
  if (!thread || !::GetThreadTimes(handle_of(thread), &start, &end, &kernel, &user)) return std::nullopt;
  return to_ns(kernel) + to_ns(user);
}

std::optional<bool> ThreadProbe::is_asleep() const {
  const File thread = open_thread(id_);
  const auto answer = thread ? query_thread<ThreadState>(handle_of(thread), state_question) : std::nullopt;
  return answer ? std::optional(answer->state == waiting_state) : std::nullopt;
}

ThreadExitHook::ThreadExitHook(void (*on_exit)(void*)) noexcept : on_exit_(on_exit) {
  pin_this_module();
  if (const DWORD key = ::FlsAlloc(call_at_thread_exit); key != FLS_OUT_OF_INDEXES) key_ = key;
}

bool ThreadExitHook::arm(void* argument) const noexcept {
  if (!key_) return false;
  auto* const call = new (std::nothrow) ExitCall{on_exit_, argument, ::GetCurrentThreadId()};
  if (call != nullptr && ::FlsSetValue(static_cast<DWORD>(*key_), call)) return true;
  delete call;
  return false;
}

std::int64_t process_id() noexcept { return ::GetCurrentProcessId(); }

bool is_last_thread() {
  return main_thread_has_ended() &&
         query_thread<ULONG>(::GetCurrentThread(), is_last_question).value_or(0) != 0;
}

}  // namespace joules::os
