#include <algorithm>
#include <utility>

#include "os/system.hpp"
#include "process/proc.hpp"
#include "sample/agent_decoder.hpp"
#include "sample/mappings.hpp"

namespace joules::sample {
namespace {

// The kernel's PID_MAX_LIMIT.
constexpr int largest_pid = 1 << 22;
// Slots fill while they are read, and the reader may be held up after it has looked at the clock.
constexpr std::int64_t publication_slack_ns = 10 * os::second_ns;
// Some kernels count CPU time in ticks.
constexpr std::int64_t clock_slack_ns = os::second_ns;
// A runtime maps the memory for its code within so many.
constexpr std::uint64_t starting_sample_count = 64;

}  // namespace

AgentDecoder::AgentDecoder(std::span<agent_slot> slots, std::int64_t period_ns, std::int64_t now_ns)
    : slots_(slots), period_ns_(period_ns), start_ns_(now_ns), cpu_count_(os::online_cpu_count()) {}

void AgentDecoder::decode(std::uint64_t lost_samples, std::int64_t now_ns, Batch& batch) {
  const std::int64_t most_samples = (now_ns - start_ns_ + publication_slack_ns) / period_ns_ * cpu_count_;
  batch.lost_samples += std::min<std::uint64_t>(lost_samples, most_samples);
  std::vector<Message> messages;
  for (agent_slot& slot : slots_) {
    const std::uint32_t state = __atomic_load_n(&slot.state, __ATOMIC_ACQUIRE);
    if (state == AGENT_SLOT_FREE || state == AGENT_SLOT_WRITING) continue;
    messages.push_back({&slot, state == AGENT_SLOT_READY ? slot.message : UINT32_MAX, slot.pid, slot.time_ns,
                        slot.user_ns, slot.kernel_ns});
  }
  std::sort(messages.begin(), messages.end(),
            [](const Message& a, const Message& b) { return a.time_ns < b.time_ns; });
  for (const Message& message : messages) {
    if (is_possible(message, now_ns)) {
      decode(message, now_ns, batch);
    } else {
      ++batch.lost_samples;
    }
    __atomic_store_n(&message.slot->state, AGENT_SLOT_FREE, __ATOMIC_RELEASE);
  }
}

bool AgentDecoder::is_possible(const Message& message, std::int64_t now_ns) const {
  if (message.pid <= 0 || message.pid > largest_pid) return false;
  // Neither has a time that counts, and the rest of the process depends on them.
  if (message.kind == AGENT_FORK || message.kind == AGENT_EXEC) return true;
  if (message.time_ns < start_ns_ || message.time_ns > now_ns + publication_slack_ns) return false;
  const std::int64_t elapsed_ns = message.time_ns - start_ns_ + clock_slack_ns;
  if (message.user_ns < 0) return false;
  if (message.kind == AGENT_EXIT) return message.user_ns / cpu_count_ <= elapsed_ns;
  return message.kind == AGENT_SAMPLE && message.kernel_ns >= 0 &&
         message.kernel_ns <= elapsed_ns - message.user_ns;
}

void AgentDecoder::decode(const Message& message, std::int64_t now_ns, Batch& batch) {
  const agent_slot& slot = *message.slot;
  const std::size_t data_bytes = __atomic_load_n(&slot.data_bytes, __ATOMIC_RELAXED);
  const std::string_view data(slot.data, std::min(data_bytes, sizeof slot.data));
  Process& process = processes_[message.pid];
  if (message.kind == AGENT_FORK) {
    batch.events.emplace_back(Fork{message.pid, slot.parent_pid});
    batch.events.emplace_back(TaskNews{TaskNews::Kind::start, message.pid, 0, slot.parent_pid});
    process = {};
  } else if (message.kind == AGENT_EXEC) {
    batch.events.emplace_back(ImageEnd{message.pid});
    batch.events.emplace_back(TaskNews{TaskNews::Kind::exec, message.pid});
    identify(message.pid, process, slot, true, batch);
    process.mappings.clear();
    process.code_kib = process.count_for_next_reading = 0;
    add_new_mappings(process, parse_mappings(message.pid, std::string(data), to_unix_ns(message.time_ns)),
                     batch);
  } else if (message.kind == AGENT_EXIT) {
    explain(message.pid, process, message.user_ns, message.time_ns, false, batch);
  } else {
    const CpuInterval user =
        CpuInterval::around(message.time_ns, not_yet_explained(process, message.user_ns));
    const CpuInterval kernel{user.begin_ns - not_yet_explained(process, message.kernel_ns), user.begin_ns};
    const Sample sample{.pid = message.pid,
                        .user = user,
                        .kernel = kernel,
                        .registers = registers_from_signal(slot.registers),
                        .stack = batch.copies.emplace_back(data.begin(), data.end()),
                        .thread = slot.thread};
    identify(message.pid, process, slot, false, batch);
    look_for_libraries(process, sample, slot.unload_count, now_ns, batch);
    batch.events.emplace_back(sample);
  }
}

void AgentDecoder::identify(int pid, Process& process, const agent_slot& slot, bool is_exec, Batch& batch) {
  std::string name(slot.name, sizeof slot.name);
  name.resize(std::min(name.find('\0'), name.size()));
  const std::pair named(is_exec ? pid : slot.thread, name);
  if (std::exchange(process.named, named) != named && named.first != 0 && !name.empty())
    batch.events.emplace_back(TaskNews::of_name(pid, named.first, name));
  process.sample_count = is_exec ? 0 : process.sample_count + 1;
  if (!is_exec && !are_arguments_due(process.sample_count)) return;
  // A child of posix_spawn or vfork is first heard of at its exec.
  TaskNews news{
      .pid = pid, .parent_pid = is_exec ? slot.parent_pid : 0, .words = process::read_command_line(pid)};
  if (is_exec || !news.words.empty()) batch.events.emplace_back(std::move(news));
}

// A sample stands for much time only if it had to wait, and the process's clock has told of that meanwhile.
std::int64_t AgentDecoder::not_yet_explained(Process& process, std::int64_t cpu_ns) const {
  const std::int64_t repeated_ns = std::clamp<std::int64_t>(cpu_ns - 2 * period_ns_, 0, process.advanced_ns);
  process.advanced_ns -= repeated_ns;
  const std::int64_t repaid_ns = std::min(process.excess_ns, (cpu_ns - repeated_ns) * 7 / 8);
  process.excess_ns -= repaid_ns;
  process.explained_ns += cpu_ns - repeated_ns - repaid_ns;
  return cpu_ns - repeated_ns - repaid_ns;
}

void AgentDecoder::explain(int pid, Process& process, std::int64_t cpu_ns, std::int64_t now_ns,
                           bool is_kernel, Batch& batch) {
  const std::int64_t missing_ns = cpu_ns - process.explained_ns;
  if (missing_ns <= 0) return;
  process.explained_ns = cpu_ns;
  process.advanced_ns += missing_ns;
  batch.events.emplace_back(Unsampled{{now_ns - missing_ns, now_ns},
                                      is_kernel ? Unsampled::Cause::kernel : Unsampled::Cause::unknown,
                                      0,
                                      pid});
}

// No signal comes during a long system call, or to a thread that libc itself started.
void AgentDecoder::read_clocks(std::int64_t now_ns, std::int64_t allowance_ns, Batch& batch) {
  for (auto& [pid, process] : processes_) {
    const auto clocks = process::read_cpu_clocks(pid);
    if (!clocks) continue;
    const std::int64_t new_kernel_ns =
        clocks->kernel_ns - std::exchange(process.kernel_ns, clocks->kernel_ns);
    // A short thread's only sample stands for a whole period: too much, if threads keep step with ticks.
    process.excess_ns = std::max<std::int64_t>(0, process.explained_ns - clocks->all_ns - allowance_ns);
    const std::int64_t cpu_ns = clocks->all_ns - allowance_ns;
    explain(pid, process, cpu_ns, now_ns, 2 * new_kernel_ns > cpu_ns - process.explained_ns, batch);
  }
}

// Nothing announces a dlopen, but the size of the code changes, and is quicker to read than the mappings.
// That size leaves out code that is writable, as a JIT's is, so they are also read at ever rarer samples.
void AgentDecoder::look_for_libraries(Process& process, const Sample& sample, std::uint32_t unload_count,
                                      std::int64_t now_ns, Batch& batch) {
  if (std::exchange(process.looked_ns, now_ns) == now_ns) return;
  const std::uint64_t code_kib = read_code_kib(sample.pid);
  const bool is_mapped =
      std::any_of(process.mappings.begin(), process.mappings.end(), [&](const Mapping& mapping) {
        return mapping.begin <= sample.registers.pc && sample.registers.pc < mapping.end;
      });
  if (is_mapped && unload_count == process.unload_count && code_kib == process.code_kib &&
      process.sample_count < process.count_for_next_reading)
    return;
  process.count_for_next_reading =
      process.sample_count + (process.sample_count < starting_sample_count ? 1 : process.sample_count / 2);
  add_new_mappings(process, read_mappings(sample.pid), batch);
  process.code_kib = code_kib;
  process.unload_count = unload_count;
}

void AgentDecoder::add_new_mappings(Process& process, std::vector<Mapping> mappings, Batch& batch) {
  for (const Mapping& mapping : mappings) {
    if (std::count(process.mappings.begin(), process.mappings.end(), mapping) == 0)
      batch.events.emplace_back(mapping);
  }
  process.mappings = std::move(mappings);
}

// Nothing announces the end of a process either, and one that is killed in the handler keeps its slot.
void AgentDecoder::sweep(std::int64_t quiet_since_ns, Batch& batch) {
  for (const int pid : std::exchange(ended_, {})) {
    if (process::is_running(pid) || processes_.erase(pid) == 0) continue;
    batch.events.emplace_back(ImageEnd{pid});
    batch.events.emplace_back(TaskNews{TaskNews::Kind::end, pid});
  }
  for (const auto& [pid, process] : processes_) {
    if (process.looked_ns < quiet_since_ns && !process::is_running(pid)) ended_.push_back(pid);
  }
  for (agent_slot& slot : slots_) {
    const bool is_held = __atomic_load_n(&slot.state, __ATOMIC_ACQUIRE) == AGENT_SLOT_WRITING;
    if (is_held && std::count(ended_.begin(), ended_.end(), slot.pid) > 0)
      __atomic_store_n(&slot.state, AGENT_SLOT_FREE, __ATOMIC_RELEASE);
  }
}

}  // namespace joules::sample
