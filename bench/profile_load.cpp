// What profile-cost runs under each profiler.
//   profile-load work ROUNDS   sorting, a map and streams, a fifth of it under 300 frames
//   profile-load gaps          prints the share of half a second lost to interruptions of 2 to 200 µs
//   profile-load time CMD...   prints a command's seconds, its CPU seconds, and the clock at its end
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <map>
#include <random>
#include <sstream>

namespace {

double now_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

[[gnu::noinline]] void under_frames(int depth, const std::function<void()>& work) {
  std::array<char, 160> padding;
  if (depth > 0) {
    under_frames(depth - 1, work);
  } else {
    work();
  }
  asm volatile("" : : "r"(padding.data()) : "memory");
}

std::size_t work_round(std::mt19937& random) {
  std::vector<std::uint64_t> values(40'000);
  std::generate(values.begin(), values.end(), std::ref(random));
  std::map<std::uint64_t, int> counts;
  for (const std::uint64_t value : values) ++counts[value % 10'000];
  std::ostringstream text;
  for (const auto& [value, count] : counts) text << value << ' ' << count * 0.1 << '\n';
  under_frames(300, [&] { std::sort(values.begin(), values.end()); });
  return text.str().size() + values.front();
}

void print_gaps() {
  const double start = now_seconds();
  double lost = 0;
  for (double previous = start, now = start; now - start < 0.5; previous = now) {
    now = now_seconds();
    if (now - previous > 2e-6 && now - previous < 200e-6) lost += now - previous;
  }
  std::printf("%.6f\n", lost / 0.5);
}

int time_command(char** command) {
  const double start = now_seconds();
  const pid_t child = ::fork();
  if (child == 0) {
    ::execvp(command[0], command);
    ::_exit(127);
  }
  int status = 0;
  rusage usage{};
  ::wait4(child, &status, 0, &usage);
  const double end = now_seconds();
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
  };
  std::printf("%.6f %.6f %.6f\n", end - start, seconds(usage.ru_utime) + seconds(usage.ru_stime), end);
  return status == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "time" && argc > 2) return time_command(argv + 2);
  if (mode == "gaps") {
    under_frames(40, print_gaps);
    return 0;
  }
  if (mode != "work" || argc != 3) return 2;
  std::mt19937 random(1);
  std::size_t checksum = 0;
  for (int round = std::atoi(argv[2]); round > 0; --round) checksum += work_round(random);
  return checksum != 0 ? 0 : 1;
}
