#include "record/stack_walker.hpp"

#include <algorithm>
#include <future>

namespace joules::record {
namespace {

// Starting a thread costs as much as a few dozen samples.
constexpr std::size_t least_samples_for_a_thread = 200;

}  // namespace

void StackWalker::walk(sample::Batch& batch, std::size_t room_bytes, Delivery& delivery) {
  if (delivery.start_ns != 0) delivery.lost_samples += batch.lost_samples;
  const std::size_t entry_count = delivery.entries.size();
  for (sample::Event& event : batch.events) std::visit([&](auto& kind) { add(kind, delivery); }, event);

  const bool has_room = delivery.size_bytes < room_bytes;
  has_run_out_of_room_ |= !has_room && !tasks_.empty();
  std::span<Task> rest = tasks_;
  std::vector<std::future<std::size_t>> helpers;
  for (std::size_t threads = std::min(most_threads_, rest.size() / least_samples_for_a_thread); threads > 1;
       --threads) {
    const std::size_t count = rest.size() / threads;
    helpers.push_back(std::async(run, rest.first(count), has_room, std::ref(delivery)));
    rest = rest.subspan(count);
  }
  std::size_t bytes = run(rest, has_room, delivery);
  for (std::future<std::size_t>& helper : helpers) bytes += helper.get();
  delivery.size_bytes += bytes + (delivery.entries.size() - entry_count) * sizeof delivery.entries[0];
  tasks_.clear();
}

// Returns the bytes that the stacks take.
std::size_t StackWalker::run(std::span<Task> tasks, bool has_room, Delivery& delivery) {
  thread_local unwind::Stack stack;
  std::size_t bytes = 0;
  for (Task& task : tasks) {
    sample::Sample& sample = *task.sample;
    if (!has_room) sample.stack = {};
    auto& walked = std::get<WalkedSample>(delivery.entries[task.entry]);
    if (unwind::unwind_if_known(*task.space, sample, stack)) {
      walked.stack = stack;
      bytes += stack.locations.size() * sizeof(void*);
    } else {
      walked.deferred = std::make_unique<DeferredStack>(
          DeferredStack{std::move(task.space), sample.registers, {sample.stack.begin(), sample.stack.end()}});
      bytes += sizeof(DeferredStack) + sample.stack.size();
    }
  }
  return bytes;
}

void StackWalker::add(sample::Sample& sample, Delivery& delivery) {
  if (delivery.start_ns == 0) return;
  tasks_.push_back({&sample, spaces_.of(sample.pid), delivery.entries.size()});
  WalkedSample walked{sample.thread, sample.stride, sample.user, sample.kernel};
  walked.pid = sample.pid;
  walked.kernel_addresses.resize(sample.kernel_stack.size() / sizeof(std::uint64_t));
  std::copy(sample.kernel_stack.begin(), sample.kernel_stack.end(),
            reinterpret_cast<char*>(walked.kernel_addresses.data()));
  delivery.size_bytes += sample.kernel_stack.size();
  delivery.entries.emplace_back(std::move(walked));
}

void StackWalker::add(sample::TaskNews& news, Delivery& delivery) {
  for (const std::string& word : news.words) delivery.size_bytes += sizeof(std::string) + word.size();
  delivery.entries.emplace_back(std::move(news));
}

void StackWalker::add(const sample::Unsampled& unsampled, Delivery& delivery) {
  if (delivery.start_ns != 0) delivery.entries.emplace_back(unsampled);
}

void StackWalker::add(sample::Mapping& mapping, Delivery& delivery) {
  const int pid = mapping.pid;
  if (auto file = spaces_.apply(std::move(mapping))) delivery.files.emplace_back(std::move(file), pid);
}

// If a program has removed itself and its first process has ended, only the child still leads to the file.
void StackWalker::add(const sample::Fork& fork, Delivery& delivery) {
  spaces_.apply(fork);
  const auto space = spaces_.of(fork.pid);
  for (const unwind::Region& region : *space) {
    if (region.file->module() == nullptr) delivery.files.emplace_back(region.file, fork.pid);
  }
}

}  // namespace joules::record
