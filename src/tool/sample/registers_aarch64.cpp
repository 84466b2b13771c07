#include <algorithm>
#include <csignal>
#include <cstddef>

#include "sample/registers.hpp"

namespace joules::sample {
namespace {

// How many bits of a return address hold its signature depends on the kernel's address width. XPACLRI clears
// just those, and does nothing on a processor without pointer authentication.
std::uint64_t find_address_mask() {
  std::uint64_t mask = (std::uint64_t{1} << 55U) - 1;
  asm("mov x30, %0; hint #7; mov %0, x30" : "+r"(mask) : : "x30");
  return mask;
}

}  // namespace

// DWARF and perf both number them x0 to x30, sp and pc.
const Architecture architecture = {
    .stack_pointer = 31,
    .frame_pointer = 29,
    .return_address = 30,
    .register_count = 33,
    .callee_saved = 0x3FF8'0000,
    .address_mask = find_address_mask(),
    .perf_registers = 0x1'FFFF'FFFF,
    .call_pushes_return_address = false,
    .signal_return = {.code = 0xD400'0001'D280'1168,  // mov x8, #139; svc #0
                      .registers_offset_bytes = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext) +
                                                offsetof(mcontext_t, regs)}};

Registers registers_from_perf(std::span<const std::uint64_t> values) {
  Registers registers{.pc = values.back()};
  std::copy(values.begin(), values.end(), registers.general.begin());
  return registers;
}

Registers registers_from_signal(const mcontext_t& context) {
  Registers registers{.pc = context.pc};
  std::copy(std::begin(context.regs), std::end(context.regs), registers.general.begin());
  registers.general[architecture.stack_pointer] = context.sp;
  registers.general.back() = context.pc;
  return registers;
}

}  // namespace joules::sample
