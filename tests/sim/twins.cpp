// Two functions of the same code, which a compiler or a linker may fold into one.
#include <cstdint>

namespace {

[[gnu::always_inline]] inline std::uint64_t stir(std::uint64_t state) {
  for (int round = 0; round < 40'000'000; ++round) {
    state = state * 6364136223846793005U + 1;
    asm volatile("" : "+r"(state));
  }
  return state;
}

}  // namespace

[[gnu::noinline]] std::uint64_t castor(std::uint64_t state) { return stir(state); }
[[gnu::noinline]] std::uint64_t pollux(std::uint64_t state) { return stir(state); }

int main(int argc, char** /*argv*/) { return castor(argc) == pollux(argc + 1) ? 1 : 0; }
