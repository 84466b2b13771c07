// The sample stream and the unwinder. An input is 64-bit words as text, and names no file or process but our
// own.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "domain/measurement.hpp"
#include "os/system.hpp"
#include "record/profile_builder.hpp"
#include "record/stack_walker.hpp"
#include "sample/agent_decoder.hpp"
#include "sample/mappings.hpp"
#include "sample/perf_decoder.hpp"
#include "targets.hpp"
#include "text/strings.hpp"
#include "unwind/file_opener.hpp"

namespace fuzz {
namespace {

using namespace joules;

constexpr std::int64_t stream_start_ns = 1'000'000'000;
constexpr std::int64_t stream_end_ns = 2'000'000'000;
constexpr std::int64_t stream_period_ns = 1'000'000;

std::vector<std::uint64_t> numbers_in(std::string_view text) {
  std::vector<std::uint64_t> numbers;
  for (const std::string_view word : text::words(text))
    numbers.push_back(std::strtoull(std::string(word).c_str(), nullptr, 0));
  return numbers;
}

// Into one second of 10 J.
profile::Recording build_profile(sample::Batch batch) {
  for (sample::Event& event : batch.events) {
    if (auto* mapping = std::get_if<sample::Mapping>(&event))
      *mapping = {mapping->pid, mapping->begin, mapping->end, mapping->file_offset};
  }
  record::RecordingBuilder recording({.profile = profile::Profile{{.period_ns = stream_period_ns}}}, {}, {});
  record::ProfileBuilder builder(recording, {}, 0);
  const detail::DomainData package{
      .kind = Kind::package, .joules = 10, .quality = Quality::measured, .in_total = true};
  record::Delivery delivery{.start_ns = stream_start_ns};
  record::StackWalker(1).walk(batch, SIZE_MAX, delivery);
  delivery.readings.push_back({{.end_ns = stream_end_ns - stream_start_ns, .joules = 10},
                               detail::Access::make({package}, 1, {}, {}),
                               true});
  builder.add(delivery);
  builder.finish();
  const attribute::Ledger& ledger = recording.recording().run.ledger;
  check(ledger.program >= 0 && std::abs(ledger.cpu_joules() - 10) < 1e-9, "the ledger balances");
  return recording.recording();
}

sample::PerfRing ring_of(const std::vector<std::uint64_t>& words) {
  constexpr std::size_t data_bytes = 4096;
  const os::File memory(::memfd_create("ring", MFD_CLOEXEC));
  const perf_event_mmap_page page{.data_head = std::min(words.size() * sizeof words[0], data_bytes)};
  check(::ftruncate(memory.descriptor(), ::getpagesize() + off_t{data_bytes}) == 0 &&
            ::pwrite(memory.descriptor(), &page, sizeof page, 0) > 0 &&
            ::pwrite(memory.descriptor(), words.data(), page.data_head, ::getpagesize()) >= 0,
        "there is memory for a ring");
  return {memory, data_bytes};
}

struct OwnProcess {
  unwind::AddressSpaces spaces;
  unwind::Unwinder unwinder;
  std::vector<sample::Mapping> mappings = sample::read_mappings(::getpid());

  OwnProcess() {
    for (const sample::Mapping& mapping : mappings)
      unwind::FileOpener().open(*spaces.apply(mapping), mapping.pid);
  }
};

}  // namespace

void perf_records(std::string_view input) {
  sample::SystemProbe knows_nothing;
  sample::PerfDecoder decoder(stream_period_ns, input.size() % 2 == 0, knows_nothing);
  for (const std::string_view cpu : parts_of(input, 2)) decoder.add_ring(ring_of(numbers_in(cpu)));
  sample::Batch batch;
  decoder.decode_until(stream_end_ns, batch);
  build_profile(std::move(batch));
}

// A slot is a line of numbers in the order of its fields, and then its data.
void agent_slots(std::string_view input) {
  static std::array<agent_slot, 6> slots;
  constexpr int unused_pid = 1 << 22;
  const auto parts = parts_of(input, slots.size());
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const std::size_t line_bytes = parts[index].find('\n') + 1;
    std::vector<std::uint64_t> n = numbers_in(parts[index].substr(0, line_bytes));
    n.resize(9);
    agent_slot& slot = slots[index];
    std::tie(slot.state, slot.message, slot.pid, slot.parent_pid, slot.time_ns, slot.user_ns, slot.kernel_ns,
             slot.unload_count, slot.data_bytes) =
        std::tie(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8]);
    if (slot.pid > 0 && slot.pid < unused_pid) slot.pid = unused_pid;
    std::memset(slot.data, 0, sizeof slot.data);
    parts[index].copy(slot.data, sizeof slot.data, line_bytes);
  }
  sample::AgentDecoder decoder(slots, stream_period_ns, stream_start_ns);
  sample::Batch batch;
  decoder.decode(0, stream_end_ns, batch);
  decoder.read_clocks(stream_end_ns, 0, batch);
  for (int sweeps = 0; sweeps < 2; ++sweeps) decoder.sweep(INT64_MAX, batch);
  for (const agent_slot& slot : slots) check(slot.state <= AGENT_SLOT_WRITING, "no slot stays blocked");
  const double cpu_seconds = build_profile(std::move(batch)).run.program_cpu_seconds;
  check(cpu_seconds <= 12.0 * slots.size() * os::online_cpu_count(), "no CPU runs for longer than the clock");
}

// The pc, the registers, and the stack. By its lowest two bits a word is an address in our own code, one on
// the stack, or itself.
void unwinder(std::string_view input) {
  static OwnProcess process;
  constexpr std::uint64_t stack_begin = 0x7000'0000;
  std::vector<std::uint64_t> words = numbers_in(input);
  for (std::uint64_t& word : words) {
    const sample::Mapping& code = process.mappings[word / 4 % process.mappings.size()];
    if (word % 4 == 1) {
      word = code.begin + word / 64 % (code.end - code.begin);
    } else if (word % 4 == 2) {
      word = stack_begin + word / 4 % 512 * 8;
    }
  }
  const std::size_t register_count = sample::architecture.register_count;
  if (words.size() <= register_count) return;
  sample::Sample sample{.pid = ::getpid(), .registers = {.pc = words[0]}};
  std::copy_n(&words[1], register_count, sample.registers.general.begin());
  const auto stack_words = std::span(words).subspan(1 + register_count);
  sample.stack = {reinterpret_cast<const char*>(stack_words.data()), stack_words.size_bytes()};
  const auto space = process.spaces.of(sample.pid);
  const unwind::Stack& stack = process.unwinder.unwind(*space, sample);
  unwind::Stack again;
  check(unwind::unwind_if_known(*space, sample, again) && again.locations == stack.locations,
        "a stack that was unwound once is known");
  profile::CallTable calls;
  record::StackRecorder(calls).record(stack);
  check(calls.stacks().size() <= profile::max_stack_depth, "a stack that is recorded can be read again");
}

}  // namespace fuzz
