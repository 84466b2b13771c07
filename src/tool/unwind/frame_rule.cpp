#include "unwind/frame_rule.hpp"

#include <dwarf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

namespace joules::unwind {
namespace {

using sample::architecture;

std::optional<std::uint64_t> apply_binary(unsigned code, std::uint64_t left, std::uint64_t right) {
  switch (code) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_shl:
      return left << (right & 63U);
    case DW_OP_ge:
      return static_cast<std::int64_t>(left) >= static_cast<std::int64_t>(right) ? 1 : 0;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<std::uint64_t> StackMemory::read(std::uint64_t address) const {
  std::uint64_t value = 0;
  if (bytes.size() < sizeof value || address - begin > bytes.size() - sizeof value) return std::nullopt;
  std::memcpy(&value, &bytes[address - begin], sizeof value);
  return value;
}

std::vector<FrameRule::Operation> FrameRule::copy(const Dwarf_Op* operations, std::size_t count) {
  std::vector<Operation> copied;
  for (const Dwarf_Op& operation : std::span(operations, count))
    copied.push_back({operation.atom, operation.number, operation.number2});
  return copied;
}

std::optional<FrameRule> FrameRule::decode(Dwarf_CFI* table, std::uint64_t address) {
  Dwarf_Frame* frame = nullptr;
  if (table == nullptr || dwarf_cfi_addrframe(table, address, &frame) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);

  FrameRule rule;
  const int return_register = dwarf_frame_info(frame, nullptr, nullptr, &rule.is_signal_frame_);
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (static_cast<unsigned>(return_register) >= architecture.register_count ||
      dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0) {
    return std::nullopt;
  }
  rule.return_register_ = static_cast<std::uint8_t>(return_register);
  if (count == 1 && operations->atom == DW_OP_bregx && operations->number < architecture.register_count) {
    rule.frame_register_ = static_cast<std::uint8_t>(operations->number);
    rule.frame_offset_ = static_cast<std::int64_t>(operations->number2);
  } else {
    rule.frame_expression_ = copy(operations, count);
  }
  for (unsigned number = 0; number < architecture.register_count; ++number) {
    const bool matters = rule.is_signal_frame_ || number == rule.return_register_ ||
                         (architecture.callee_saved >> number & 1U) != 0;
    if (matters) rule.decode_register(frame, number);
  }
  rule.find_saved_bytes();
  return rule;
}

void FrameRule::decode_register(Dwarf_Frame* frame, unsigned number) {
  std::array<Dwarf_Op, 3> room;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_register(frame, static_cast<int>(number), room.data(), &operations, &count) != 0) return;
  if (count == 0) {
    // libdw says "undefined" with a pointer, and "unchanged" without.
    is_outermost_ |= number == return_register_ && operations != nullptr;
  } else if (operations[0].atom == DW_OP_call_frame_cfa &&
             (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst))) {
    slots_.push_back({static_cast<std::uint16_t>(number),
                      count == 1 ? 0 : static_cast<std::int32_t>(operations[1].number)});
  } else {
    computed_.push_back({number, copy(operations, count)});
  }
}

void FrameRule::find_saved_bytes() {
  if (is_signal_frame_ || !frame_expression_.empty() || !computed_.empty()) return;
  std::int64_t lowest_offset = 0;
  for (const auto& [number, offset] : slots_) {
    if (offset > -8) return;
    lowest_offset = std::min<std::int64_t>(lowest_offset, offset);
  }
  saved_bytes_ = static_cast<std::uint32_t>(-lowest_offset);
}

FrameRule FrameRule::by_frame_pointer() {
  FrameRule rule;
  rule.frame_register_ = static_cast<std::uint8_t>(architecture.frame_pointer);
  rule.frame_offset_ = 16;
  rule.return_register_ = static_cast<std::uint8_t>(architecture.return_address);
  rule.slots_ = {{rule.frame_register_, -16}, {rule.return_register_, -8}};
  rule.guesses_stack_pointer_ = !architecture.call_pushes_return_address;
  return rule;
}

FrameRule FrameRule::of_fixed_frame(std::uint32_t bytes) {
  FrameRule rule;
  rule.frame_register_ = static_cast<std::uint8_t>(architecture.stack_pointer);
  rule.return_register_ = static_cast<std::uint8_t>(architecture.return_address);
  rule.frame_offset_ = bytes;
  if (architecture.call_pushes_return_address) {
    rule.frame_offset_ += 8;
    rule.slots_ = {{rule.return_register_, -8}};
  } else if (bytes > 0) {
    // Go, which alone has such frames there, puts the return address at their bottom.
    rule.slots_ = {{rule.return_register_, -static_cast<std::int32_t>(bytes)}};
  }
  return rule;
}

FrameRule FrameRule::of_signal_return() {
  const auto address_of_saved = [](unsigned number) {
    return Operation{DW_OP_bregx, architecture.stack_pointer,
                     architecture.signal_return.registers_offset_bytes + std::uint64_t{8} * number};
  };
  FrameRule rule;
  rule.is_signal_frame_ = true;
  rule.return_register_ = static_cast<std::uint8_t>(architecture.register_count - 1);
  rule.frame_expression_ = {address_of_saved(architecture.stack_pointer), {DW_OP_deref, 0, 0}};
  for (unsigned number = 0; number < architecture.register_count; ++number)
    rule.computed_.push_back({number, {address_of_saved(number)}});
  return rule;
}

// The operations that compilers, linkers and libc put into unwind tables. The result is a value, or the
// address of one if `frame_address` is given.
std::optional<std::uint64_t> FrameRule::evaluate(std::span<const Operation> expression,
                                                 const sample::Registers& registers, const StackMemory& stack,
                                                 std::uint64_t frame_address) {
  std::vector<std::uint64_t> values;
  const auto register_plus = [&](std::uint64_t number, std::uint64_t offset) -> std::optional<std::uint64_t> {
    return number < architecture.register_count ? std::optional(registers.general[number] + offset)
                                                : std::nullopt;
  };
  const auto pop = [&] {
    const std::uint64_t top = values.back();
    values.pop_back();
    return top;
  };
  for (const auto& [code, first, second] : expression) {
    std::optional<std::uint64_t> result;
    if (code == DW_OP_regx) return register_plus(first, 0);
    if (code == DW_OP_stack_value && !values.empty()) return values.back();
    if (code == DW_OP_call_frame_cfa) {
      result = frame_address;
    } else if (code == DW_OP_bregx) {
      result = register_plus(first, second);
    } else if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
      result = register_plus(code - DW_OP_breg0, first);
    } else if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
      result = code - DW_OP_lit0;
    } else if (code >= DW_OP_const1u && code <= DW_OP_consts) {
      result = first;
    } else if (code == DW_OP_deref && !values.empty()) {
      result = stack.read(pop());
    } else if (code == DW_OP_plus_uconst && !values.empty()) {
      result = pop() + first;
    } else if (values.size() >= 2) {
      const std::uint64_t right = pop();
      result = apply_binary(code, pop(), right);
    }
    if (!result) return std::nullopt;
    values.push_back(*result);
  }
  if (values.empty()) return std::nullopt;
  return frame_address != 0 ? stack.read(values.back()) : values.back();
}

std::optional<std::uint64_t> FrameRule::find_frame_address(const sample::Registers& registers,
                                                           const StackMemory& stack) const {
  if (registers.is_stack_pointer_guessed) {
    // The frame pointer points at the place where its previous value is saved.
    for (const auto& [number, offset] : slots_) {
      if (number == architecture.frame_pointer) return registers.general[number] - offset;
    }
    return std::nullopt;
  }
  if (frame_expression_.empty()) return registers.general[frame_register_] + frame_offset_;
  return evaluate(frame_expression_, registers, stack, 0);
}

bool FrameRule::compute_registers(sample::Registers& registers, const StackMemory& stack,
                                  std::uint64_t frame_address) const {
  const sample::Registers callee = registers;
  for (const auto& [number, expression] : computed_) {
    const auto value = evaluate(expression, callee, stack, frame_address);
    if (!value && number == return_register_) return false;
    registers.general[number] = value.value_or(registers.general[number]);
  }
  return true;
}

bool FrameRule::step_in_general(sample::Registers& registers, const StackMemory& stack) const {
  const std::optional<std::uint64_t> found = find_frame_address(registers, stack);
  if (!found) return false;
  const std::uint64_t frame_address = *found;
  const std::uint64_t stack_pointer = registers.general[architecture.stack_pointer];
  if (frame_address < stack_pointer && !is_signal_frame_) return false;
  if (!computed_.empty() && !compute_registers(registers, stack, frame_address)) return false;
  for (const auto& [number, offset] : slots_) {
    // In an epilogue a slot lies below the copy, but its register then already holds the value again.
    if (const auto value = stack.read(frame_address + offset)) {
      registers.general[number] = *value;
    } else if (number == return_register_) {
      return false;
    }
  }
  const std::uint64_t callee_pc = registers.pc;
  registers.pc = registers.general[return_register_] & architecture.address_mask;
  registers.general[architecture.stack_pointer] = frame_address;
  registers.is_stack_pointer_guessed = guesses_stack_pointer_;
  return registers.pc != callee_pc || frame_address != stack_pointer;
}

}  // namespace joules::unwind
