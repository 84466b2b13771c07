// How to find a frame's caller, decoded once for each address from the DWARF call frame information.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "sample/registers.hpp"

namespace joules::unwind {

/// A copy of the top of a stack.
struct StackMemory {
  std::uint64_t begin = 0;
  std::span<const char> bytes;

  std::optional<std::uint64_t> read(std::uint64_t address) const;
  void prefetch(std::uint64_t address) const {
    if (address - begin < bytes.size()) __builtin_prefetch(&bytes[address - begin]);
  }
};

class FrameRule {
 public:
  /// Nothing if the table has no entry for the address.
  static std::optional<FrameRule> decode(Dwarf_CFI* table, std::uint64_t address);
  /// For code without a table, such as a JIT's.
  static FrameRule by_frame_pointer();
  /// For code that has not touched the stack, such as a stub in the PLT.
  static FrameRule at_function_entry() { return of_fixed_frame(0); }
  /// For code that has lowered the stack pointer by so much since then, and saved only its return address.
  static FrameRule of_fixed_frame(std::uint32_t bytes);
  static FrameRule of_signal_return();

  /// The start of the program or of a thread.
  bool is_outermost() const { return is_outermost_; }
  /// Its caller's pc is then an interrupted instruction, not a return address.
  bool is_signal_frame() const { return is_signal_frame_; }
  std::uint32_t saved_bytes() const { return saved_bytes_; }
  /// Turns a frame's registers into its caller's. False if the copy of the stack does not reach that far.
  bool step(sample::Registers& registers, const StackMemory& stack) const;

 private:
  struct Operation {
    std::uint8_t code;
    std::uint64_t first;
    std::uint64_t second;
  };
  /// The usual case: the register lies on the stack at this distance from the frame's address.
  struct Slot {
    std::uint16_t number;
    std::int32_t offset;
  };
  struct Computed {
    unsigned number;
    std::vector<Operation> expression;
  };

  static std::vector<Operation> copy(const Dwarf_Op* operations, std::size_t count);
  static std::optional<std::uint64_t> evaluate(std::span<const Operation> expression,
                                               const sample::Registers& registers, const StackMemory& stack,
                                               std::uint64_t frame_address);
  void decode_register(Dwarf_Frame* frame, unsigned number);
  void find_saved_bytes();
  bool step_in_general(sample::Registers& registers, const StackMemory& stack) const;
  bool compute_registers(sample::Registers& registers, const StackMemory& stack,
                         std::uint64_t frame_address) const;
  std::optional<std::uint64_t> find_frame_address(const sample::Registers& registers,
                                                  const StackMemory& stack) const;

  std::int64_t frame_offset_ = 0;
  /// In nearly every frame, all slots lie within so many bytes below its address, and nothing is computed.
  /// Else 0.
  std::uint32_t saved_bytes_ = 0;
  std::uint8_t frame_register_ = 0;
  std::uint8_t return_register_ = 0;
  bool is_outermost_ = false;
  bool is_signal_frame_ = false;
  bool guesses_stack_pointer_ = false;
  /// If this is not empty, it takes the place of the register and the offset.
  std::vector<Operation> frame_expression_;
  std::vector<Slot> slots_;
  std::vector<Computed> computed_;
};

inline bool FrameRule::step(sample::Registers& registers, const StackMemory& stack) const {
  std::uint64_t& stack_pointer = registers.general[sample::architecture.stack_pointer];
  const std::uint64_t frame_address = registers.general[frame_register_] + frame_offset_;
  const std::uint64_t frame_end = frame_address - stack.begin;
  if (saved_bytes_ == 0 || registers.is_stack_pointer_guessed || frame_address <= stack_pointer ||
      frame_end < saved_bytes_ || frame_end > stack.bytes.size())
    return step_in_general(registers, stack);
  const char* frame = stack.bytes.data() + frame_end;
  for (const Slot slot : slots_)
    std::memcpy(&registers.general[slot.number], frame + slot.offset, sizeof(std::uint64_t));
  registers.pc = registers.general[return_register_] & sample::architecture.address_mask;
  stack_pointer = frame_address;
  return true;
}

}  // namespace joules::unwind
