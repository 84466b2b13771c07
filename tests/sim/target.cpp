// Programs to profile, built as an ordinary -O2 binary without frame pointers: sim-target NAME [ARGUMENT]
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucontext.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <functional>
#include <iostream>
#include <latch>
#include <map>
#include <thread>
#include <vector>

#include "sim/workload.hpp"

// The compiler must neither inline these nor turn their calls into jumps.
#define FRAME [[gnu::noinline]]
#define KEEP_FRAME() asm volatile("" ::: "memory")

namespace {

const sim::Workload workload;

void repeat_for(double seconds, const std::function<void()>& step) {
  for (const std::int64_t end_ns = sim::now_ns() + static_cast<std::int64_t>(seconds * 1e9);
       sim::now_ns() < end_ns;)
    step();
}

}  // namespace

struct Package1 {
  FRAME static void a() {
    for (int line = 0; line < 500; ++line) std::cout << line * 0.37 << '\n';
    workload.burn(20, 2e-4);
  }
};

namespace names {

enum class E { zero };

FRAME void overload(int) { workload.burn(10, 0.03, 1); }
FRAME void overload(char**) { workload.burn(10, 0.03, 2); }
template <E>
FRAME int with_enum(int, double) {
  workload.burn(10, 0.03, 3);
  return 0;
}
// NOLINTBEGIN(misc-use-anonymous-namespace): GCC gives static functions no mangled name, which is the case to
// test
[[gnu::always_inline]] static inline void inlined(long) { workload.burn(10, 0.03, 4); }
[[gnu::always_inline]] static inline void inlined(const std::string*) { workload.burn(10, 0.03, 5); }

// NOLINTEND(misc-use-anonymous-namespace)

FRAME void all() {
  overload(1);
  overload(nullptr);
  with_enum<E::zero>(1, 2);
  inlined(1L);
  inlined(nullptr);
  const std::function<void(int)> lambda = [](int) { workload.burn(10, 0.03, 6); };
  const volatile auto* opaque = &lambda;
  (*const_cast<const std::function<void(int)>*>(opaque))(1);
}

}  // namespace names

FRAME void leaf(double seconds) { workload.burn(20, seconds); }

FRAME void recurse(int depth) {
  std::array<char, 128> padding;
  asm volatile("" : : "r"(padding.data()) : "memory");
  if (depth > 0) {
    recurse(depth - 1);
  } else {
    leaf(0.5);
  }
  KEEP_FRAME();
}

FRAME void large_frame() {
  std::array<char, 128 << 10> padding{};
  asm volatile("" : : "r"(padding.data()) : "memory");
  leaf(0.2);
  KEEP_FRAME();
}

FRAME void in_thread() {
  sigset_t all;
  sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
  workload.burn(20, 0.1, 1);
}
FRAME void in_fork() { workload.burn(20, 0.1, 2); }
FRAME void in_handler(int /*number*/) { workload.burn(20, 0.1, 3); }

FRAME void after_the_gap() { workload.burn(20, 0.3, 4); }

FRAME void read_zeros() {
  std::vector<char> buffer(1 << 20);
  const int zeros = ::open("/dev/zero", O_RDONLY);
  while (std::clock() < CLOCKS_PER_SEC / 2 && ::read(zeros, buffer.data(), buffer.size()) > 0) KEEP_FRAME();
}

namespace {

void* load_plugin([[maybe_unused]] const char* path) {
#ifdef SIM_STATIC
  return nullptr;
#else
  return ::dlopen(path, RTLD_NOW);
#endif
}

void call_plugin(const char* path, double seconds) {
  void* plugin = load_plugin(path);
  if (plugin == nullptr) std::abort();
  reinterpret_cast<void (*)(const sim::Workload&, double)>(::dlsym(plugin, "plugin_entry"))(workload,
                                                                                            seconds);
  ::dlclose(plugin);
}

void in_child(const std::function<void()>& work) {
  const pid_t child = ::fork();
  if (child == 0) {
    work();
    ::_exit(0);
  }
  int status = 1;
  if (::waitpid(child, &status, 0) != child || status != 0) std::abort();
}

void everywhere(const char* plugin) {
  std::thread(in_thread).join();
  in_child(in_fork);
  in_child([] { ::execl("/proc/self/exe", "sim-target", "leaf", "0.1", nullptr); });
  std::signal(SIGUSR1, in_handler);
  std::raise(SIGUSR1);
  static volatile std::sig_atomic_t urgent_signals = 0;
  std::signal(SIGURG, [](int) { urgent_signals = urgent_signals + 1; });
  std::raise(SIGURG);
  call_plugin(plugin, 0.1);
  if (urgent_signals != 1) std::abort();
}

// What in-process unwinders deadlock on.
void stress(const char* plugin) {
  const std::vector<std::function<void()>> steps = {
      [] {
        try {
          throw std::runtime_error("caught");
        } catch (const std::exception&) {
          std::array<void*, 16> frames;
          ::backtrace(frames.data(), frames.size());
        }
      },
      [&] { call_plugin(plugin, 0); },
      [] { ::dl_iterate_phdr([](dl_phdr_info*, std::size_t, void*) { return 0; }, nullptr); },
      [] { const std::vector<std::string> strings(100, std::string(500, 'x')); }, [] { in_child([] {}); }};
  std::vector<std::jthread> threads;
  threads.reserve(steps.size());
  for (const auto& step : steps) threads.emplace_back(repeat_for, 1.0, step);
}

void count_interruptions() {
  const std::jthread busy(leaf, 0.7);
  const int nothing = ::epoll_create1(0);
  int interruptions = 0;
  repeat_for(0.7, [&] {
    leaf(5e-4);
    epoll_event event;
    const timespec moment{0, 300'000};
    for (const int status :
         {::poll(nullptr, 0, 1), ::epoll_wait(nothing, &event, 1, 1), ::nanosleep(&moment, nullptr)})
      interruptions += status != 0 ? 1 : 0;
  });
  std::printf("%d interruptions\n", interruptions);
}

// A coroutine and a signal stack, neither of which has room for a signal frame.
void on_small_stacks() {
  static std::array<std::array<char, 2048>, 3> stacks;
  const stack_t signal_stack{.ss_sp = stacks[2].data(), .ss_size = stacks[2].size()};
  ::sigaltstack(&signal_stack, nullptr);
  leaf(0.05);
  stacks[0].fill('x');
  ucontext_t caller;
  ucontext_t coroutine;
  ::getcontext(&coroutine);
  coroutine.uc_stack = {.ss_sp = stacks[1].data(), .ss_size = stacks[1].size()};
  coroutine.uc_link = &caller;
  ::makecontext(&coroutine, [] { leaf(0.05); }, 0);
  ::swapcontext(&caller, &coroutine);
  if (std::count(stacks[0].begin(), stacks[0].end(), 'x') != std::ssize(stacks[0])) std::abort();
}

void one_long_call() {
  std::vector<char> buffer(1 << 20);
  const std::vector<iovec> pieces(600, {buffer.data(), buffer.size()});
  if (::readv(::open("/dev/urandom", O_RDONLY), pieces.data(), static_cast<int>(pieces.size())) <= 0)
    std::abort();
}

void end_by(const std::string& how) {
  leaf(0.3);
  if (how == "abort") std::abort();
  if (how == "_exit") ::_exit(9);
  std::raise(std::stoi(how));
}

// While the profiler is stopped, the rings fill to the last byte, and threads start that end only afterwards.
void stop_the_profiler(const char* plugin) {
  const pid_t profiler = ::getppid();
  if (profiler <= 1) std::abort();
  leaf(0.1);
  ::kill(profiler, SIGSTOP);
  const auto fill_rings = [] {
    leaf(0.3);
    for (int count = 0; count < 1500; ++count) ::usleep(1);
  };
  std::thread other(fill_rings);
  fill_rings();
  other.join();
  std::latch resumed(1);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread([&] { resumed.wait(); });
  load_plugin(plugin);
  ::usleep(400'000);
  ::kill(profiler, SIGCONT);
  ::usleep(100'000);
  resumed.count_down();
  threads.clear();
  after_the_gap();
  call_plugin(plugin, 0.2);
}

// As a daemon does, the first process may end at once. The child holds the standard output.
void remove_self(const char* path, bool forks) {
  if (::unlink(path) != 0) std::abort();
  if (forks && ::fork() != 0) ::_exit(0);
  leaf(0.2);
}

void start_small_threads(int count) {
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, 128 << 10);
  const auto sleep_for_good = [](void*) -> void* {
    for (;;) ::pause();
  };
  int started = 0;
  pthread_t thread = ::pthread_self();
  for (; started < count && ::pthread_create(&thread, &attributes, sleep_for_good, nullptr) == 0;) ++started;
  if (started < count) std::abort();
  // It asks for a signal stack and has none, so it runs on the last thread's own.
  static std::atomic<bool> was_handled = false;
  struct sigaction action{};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int) {
    std::array<char, 100 << 10> frame{};
    asm volatile("" : : "r"(frame.data()) : "memory");
    was_handled = true;
  };
  ::sigaction(SIGUSR1, &action, nullptr);
  leaf(0.1);
  for (::pthread_kill(thread, SIGUSR1); !was_handled;) ::usleep(1000);
  std::printf("%d threads\n", started);
}

void serve(double seconds) {
  const std::jthread worker(leaf, seconds);
  std::puts("ready");
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) {
  const char* argument = argc > 2 ? argv[2] : "";
  const std::map<std::string, std::function<void()>> programs = {
      {"cout", [] { repeat_for(1.4, Package1::a); }},
      {"names", names::all},
      {"leaf", [&] { leaf(std::atof(argument)); }},
      {"recurse", [&] { recurse(std::atoi(argument)); }},
      {"large-frame", large_frame},
      {"everywhere", [&] { everywhere(argument); }},
      {"plugin", [&] { call_plugin(argument, 0.15); }},
      {"long-plugin", [&] { call_plugin(argument, 0.6); }},
      {"kernel", read_zeros},
      {"long-call", one_long_call},
      {"small-stacks", on_small_stacks},
      {"short-threads",
       [] {
         for (int count = 0; count < 2000; ++count) std::thread(leaf, 2e-4).join();
       }},
      {"stress", [&] { stress(argument); }},
      {"stop-profiler", [&] { stop_the_profiler(argument); }},
      {"remove-self", [&] { remove_self(argv[0], argc > 2); }},
      {"small-threads", [&] { start_small_threads(std::atoi(argument)); }},
      {"interruptions", count_interruptions},
      {"end", [&] { end_by(argument); }},
      {"serve", [&] { serve(std::atof(argument)); }}};
  const auto program = programs.find(argc > 1 ? argv[1] : "");
  if (program == programs.end()) return 2;
  program->second();
  std::puts("done");
}
