#include "tool/unwind/chains.hpp"

#include <alloca.h>

#include <array>
#include <csignal>
#include <cstdlib>

extern "C" void bare_code(chains::Leaf leaf);

#if defined(__x86_64__)
asm(R"(.pushsection .text
       .type bare_code, @function
bare_code: push %rbp; mov %rsp, %rbp; sub $64, %rsp; call *%rdi; leave; ret
       .size bare_code, . - bare_code
       .popsection)");

namespace {
void choose_signal_return(struct sigaction&) {}
}  // namespace
#else
extern "C" void bare_signal_return();
// As GCC lays a frame out, with the frame record at its low end; and the kernel's code for returning from a
// signal, which qemu-user keeps in no file.
asm(R"(.pushsection .text
       .balign 4
       .globl bare_signal_return
       .type bare_code, %function
bare_code: stp x29, x30, [sp, #-80]!; mov x29, sp; blr x0; ldp x29, x30, [sp], #80; ret
       .size bare_code, . - bare_code
       nop
bare_signal_return: mov x8, #139; svc #0
       .popsection)");

namespace {
void choose_signal_return(struct sigaction& action) {
  constexpr int has_restorer = 0x04000000;
  action.sa_flags |= has_restorer;
  action.sa_restorer = bare_signal_return;
}
}  // namespace
#endif

namespace chains {
namespace {

Leaf pending_leaf = nullptr;
volatile std::size_t room_bytes = 200;

void keep(const void* memory) { asm volatile("" : : "r"(memory) : "memory"); }

}  // namespace

volatile int is_released = 0;

void spin() {
  while (is_released == 0) {
  }
}

[[gnu::noinline]] void sized_at_run_time(Leaf leaf) {
  keep(alloca(room_bytes));
  leaf();
}

[[gnu::always_inline]] inline void inlined(Leaf leaf) { sized_at_run_time(leaf); }

void plain(Leaf leaf) { inlined(leaf); }

[[gnu::noinline]] void recursive(int depth, Leaf leaf) {
  std::array<char, 100> padding;
  keep(padding.data());
  if (depth > 1) {
    recursive(depth - 1, leaf);
  } else {
    leaf();
  }
}

int compare(const void*, const void*) {
  pending_leaf();
  return 0;
}

void through_libc(Leaf leaf) {
  pending_leaf = leaf;
  std::array<int, 2> values = {2, 1};
  std::qsort(values.data(), values.size(), sizeof(int), compare);
}

void handler(int) { pending_leaf(); }

void through_signal(Leaf leaf) {
  pending_leaf = leaf;
  struct sigaction action{};
  action.sa_handler = handler;
  choose_signal_return(action);
  ::sigaction(SIGUSR1, &action, nullptr);
  std::raise(SIGUSR1);
}

void through_bare_code(Leaf leaf) {
  std::array<char, 100> padding;
  keep(padding.data());
  bare_code(leaf);
}

}  // namespace chains
