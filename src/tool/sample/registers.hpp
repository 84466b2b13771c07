// All that sampling and unwinding know of the processor. registers_ARCHITECTURE.cpp defines the rest.
#pragma once

#include <sys/ucontext.h>

#include <array>
#include <cstdint>
#include <span>

namespace joules::sample {

struct Registers {
  /// The index is the register's DWARF number.
  std::array<std::uint64_t, 33> general{};
  std::uint64_t pc = 0;
  /// After a step by frame pointer, where that does not tell the frame's size.
  bool is_stack_pointer_guessed = false;
};

/// The code that a signal handler returns to, where it has no unwind table.
struct SignalReturn {
  /// The code's first eight bytes; 0 if it has an unwind table.
  std::uint64_t code = 0;
  /// The distance from the stack pointer to the interrupted registers, which are in DWARF order, the pc last.
  unsigned registers_offset_bytes = 0;
};

struct Architecture {
  unsigned stack_pointer;
  unsigned frame_pointer;
  unsigned return_address;
  /// The DWARF numbers in use are below this.
  unsigned register_count;
  /// The registers that a call preserves, as a bit for each DWARF number.
  std::uint64_t callee_saved;
  /// The bits of a return address that are an address, and not a signature.
  std::uint64_t address_mask;
  /// For perf_event_attr::sample_regs_user.
  std::uint64_t perf_registers;
  /// Or else a call leaves it in a register, and a function may save it anywhere in its frame.
  bool call_pushes_return_address;
  SignalReturn signal_return;
};

extern const Architecture architecture;

/// `values` has one entry for each bit of perf_registers, in order.
Registers registers_from_perf(std::span<const std::uint64_t> values);
Registers registers_from_signal(const mcontext_t& context);

}  // namespace joules::sample
