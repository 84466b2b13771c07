#include "process/drain.hpp"

#include <condition_variable>
#include <mutex>

#include "joules/joules.hpp"
#include "os/system.hpp"

namespace joules::process {
namespace {

constexpr std::size_t tail_bytes = 4096;
constexpr std::size_t pipe_bytes = 65'536;
constexpr std::chrono::milliseconds longest_wait_for_the_end(100);

}  // namespace

struct Drain::State {
  void empty_the_pipe() {
    std::string buffer(pipe_bytes, '\0');
    for (std::ptrdiff_t count = 0; (count = read_end.read_waiting(buffer)) > 0;) {
      const std::string_view bytes(buffer.data(), count);
      const std::lock_guard lock(mutex);
      output.size_bytes += bytes.size();
      output.tail += bytes.substr(bytes.size() - std::min(bytes.size(), tail_bytes));
      output.tail.erase(0, output.tail.size() - std::min(output.tail.size(), tail_bytes));
    }
    const std::lock_guard lock(mutex);
    has_ended = true;
    ended.notify_all();
  }

  os::File read_end;
  std::mutex mutex;
  std::condition_variable ended;
  bool has_ended = false;
  Output output;
};

Drain::Drain() : state_(std::make_shared<State>()) {
  std::tie(state_->read_end, write_end_) = open_pipe();
  if (!write_end_ || !os::start_background_thread([state = state_] { state->empty_the_pipe(); }))
    throw Error("cannot make a pipe for the command's output, or a thread to read it; check `ulimit -a`");
}

Drain::Output Drain::finish() {
  const bool is_first_call = static_cast<bool>(std::exchange(write_end_, {}));
  std::unique_lock lock(state_->mutex);
  if (is_first_call &&
      !state_->ended.wait_for(lock, longest_wait_for_the_end, [&] { return state_->has_ended; }))
    bequeath(state_->read_end);
  return state_->output;
}

}  // namespace joules::process
