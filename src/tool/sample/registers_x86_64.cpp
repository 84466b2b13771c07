#include "sample/registers.hpp"

namespace joules::sample {

// DWARF numbers them rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, and then the return address.
const Architecture architecture = {.stack_pointer = 7,
                                   .frame_pointer = 6,
                                   .return_address = 16,
                                   .register_count = 17,
                                   .callee_saved = 0xF048,
                                   .address_mask = UINT64_MAX,
                                   .perf_registers = 0xFF01FF,
                                   .call_pushes_return_address = true};

Registers registers_from_perf(std::span<const std::uint64_t> values) {
  // perf's order is ax, bx, cx, dx, si, di, bp, sp, ip, r8 to r15.
  constexpr std::array<unsigned, 17> index_of = {0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 8};
  Registers registers{.pc = values[8]};
  for (std::size_t number = 0; number < index_of.size(); ++number)
    registers.general[number] = values[index_of[number]];
  return registers;
}

Registers registers_from_signal(const mcontext_t& context) {
  constexpr std::array<int, 17> index_of = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                            REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                            REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  Registers registers{.pc = static_cast<std::uint64_t>(context.gregs[REG_RIP])};
  for (std::size_t number = 0; number < index_of.size(); ++number)
    registers.general[number] = context.gregs[index_of[number]];
  return registers;
}

}  // namespace joules::sample
