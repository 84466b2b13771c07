// A JIT of two loops, which draw 10 W and 40 W and take turns: sim-jit WAY PHASES
// WAY is how it names them: map, map-at-exit, jitdump, stale, or none. With reused-map and reused-jitdump,
// they take turns at one address. It prints its process id.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string>

#include "sim/workload.hpp"

namespace {

constexpr std::size_t code_bytes = 256;
constexpr std::array loop_names = {"frugal loop", "hungry loop"};
constexpr std::array loop_watts = {10.0, 40.0};

// A loop with a frame pointer and a long body, so that its samples have many addresses.
void generate(char* code) {
  std::string bytes = "\x55\x48\x89\xE5";                    // push rbp; mov rbp, rsp
  for (int i = 0; i < 30; ++i) bytes += "\x48\x0F\xAF\xC0";  // imul rax, rax
  bytes += "\x48\xFF\xCF\x75\x83\x5D\xC3";                   // dec rdi; jnz; pop rbp; ret
  bytes.copy(code, code_bytes);
}

class Naming {
 public:
  explicit Naming(bool is_jitdump) : is_jitdump_(is_jitdump) {
    const std::string pid = std::to_string(::getpid());
    const std::string path = is_jitdump ? "jit-" + pid + ".dump" : "/tmp/perf-" + pid + ".map";
    file_ = ::open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (!is_jitdump) return;
    const std::array<std::uint32_t, 10> header = {0x4A695444, 1, 40};
    put(header.data(), sizeof header);
    if (::mmap(nullptr, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, file_, 0) == MAP_FAILED)
      std::perror("mmap");
  }

  void name(const char* code, const std::string& text) const {
    const auto address = reinterpret_cast<std::uint64_t>(code);
    if (!is_jitdump_) {
      ::dprintf(file_, "%lx %zx %s\n", address, code_bytes, text.c_str());
      return;
    }
    const std::array<std::uint64_t, 7> record = {(56 + text.size() + 1 + code_bytes) << 32U,
                                                 static_cast<std::uint64_t>(sim::now_ns()),
                                                 0,
                                                 address,
                                                 address,
                                                 code_bytes};
    put(record.data(), sizeof record);
    put(text.c_str(), text.size() + 1);
    put(code, code_bytes);
  }

  void backdate() const {
    const std::array<timespec, 2> long_ago = {{{1'000'000'000}, {1'000'000'000}}};
    ::futimens(file_, long_ago.data());
  }

 private:
  void put(const void* bytes, std::size_t size) const {
    if (::write(file_, bytes, size) < 0) std::perror("write");
  }

  bool is_jitdump_;
  int file_;
};

void run(char* code, double watts, double seconds) {
  static const sim::Workload workload;
  constexpr std::int64_t longest_turn_ns = 1'000'000;
  for (const std::int64_t end_ns = sim::now_ns() + static_cast<std::int64_t>(seconds * 1e9);
       sim::now_ns() < end_ns;) {
    const std::int64_t start_ns = sim::now_ns();
    reinterpret_cast<void (*)(long)>(code)(2000);
    if (const std::int64_t ran_ns = sim::now_ns() - start_ns; ran_ns < longest_turn_ns)
      workload.declare(watts, ran_ns);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string way = argv[1];
  std::printf("%d\n", ::getpid());
  auto* code = static_cast<char*>(
      ::mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const bool is_reused = way.starts_with("reused-");
  const std::array loops = {code, is_reused ? code : code + code_bytes};
  for (char* loop : loops) generate(loop);
  std::optional<Naming> naming;
  const auto name_both = [&] {
    naming.emplace(way.ends_with("jitdump"));
    for (std::size_t loop = 0; loop < loops.size(); ++loop) naming->name(loops[loop], loop_names[loop]);
  };
  if (way != "none" && way != "map-at-exit") name_both();
  if (naming && way == "stale") naming->backdate();
  for (int phase = 0; phase < std::stoi(argv[2]); ++phase) {
    if (naming && is_reused) naming->name(code, loop_names[phase % 2]);
    run(loops[phase % 2], loop_watts[phase % 2], 0.3);
  }
  if (way == "map-at-exit") name_both();
}
