// Functions of planted power. scene::phase<i> declares its energy in account i.
//   sim-phases PATTERN SECONDS THREADS CALL_SECONDS MIX_SECONDS ASLEEP_FRACTION SHARED_LEAF SEED WATTS...
// There are three WATTS, and these patterns:
//   turns     the three take turns, and none follows itself
//   calls     they are called at random, in a mix that changes about every MIX_SECONDS
//   both      by turns a second of turns of 20 ms, and a second of calls of three further functions
//   requests  a thread for each request, with 40 % of CALL_SECONDS in the first and 60 % in the second
//   tasks     a std::async task for each call
#include <cstdio>
#include <future>
#include <map>
#include <random>
#include <thread>
#include <vector>

#include "sim/call_mix.hpp"
#include "sim/workload.hpp"

namespace {

const sim::Workload workload;
bool through_shared_leaf = false;

[[gnu::noinline]] void shared_leaf(double watts, double seconds, std::size_t account) {
  workload.burn(watts, seconds, account);
}

}  // namespace

namespace scene {

template <std::size_t Account>
[[gnu::noinline]] void phase(double watts, double seconds) {
  if (through_shared_leaf) {
    shared_leaf(watts, seconds, Account);
  } else {
    workload.burn(watts, seconds, Account);
  }
  asm volatile("");  // a tail call would take this frame off the stack
}

}  // namespace scene

namespace {

struct Script {
  double call_seconds;
  double mix_seconds;
  double sleep_per_second;
  std::array<double, 3> watts;
};

class Player {
 public:
  Player(const Script& script, unsigned seed)
      : script_(script), random_(seed), mix_({1, 1, 1}, script.mix_seconds) {}

  void turns() { take_turn(script_.call_seconds); }
  void calls() { call_a_few(0); }
  void both() { (sim::now_ns() - start_ns_) / 1'000'000'000 % 2 == 0 ? take_turn(0.02) : call_a_few(3); }
  void requests() {
    std::thread([this] {
      call(0, 0.4 * script_.call_seconds);
      call(1, 0.6 * script_.call_seconds);
    }).join();
  }
  void tasks() {
    std::async(std::launch::async, [this] { call(choose(), script_.call_seconds); }).get();
  }

 private:
  double about(double seconds) { return seconds * std::uniform_real_distribution(0.5, 1.5)(random_); }
  std::size_t choose() { return mix_.next(static_cast<double>(sim::now_ns()) * 1e-9, random_); }

  void call(std::size_t function, double seconds) const {
    static constexpr std::array functions = {scene::phase<1>, scene::phase<2>, scene::phase<3>,
                                             scene::phase<4>, scene::phase<5>, scene::phase<6>};
    functions[function](script_.watts[function % 3], seconds);
  }

  void take_turn(double seconds) {
    turn_ = (turn_ + 1 + random_() % 2) % 3;
    call(turn_, about(seconds));
    rest(seconds);
  }

  void call_a_few(std::size_t first_function) {
    const double now_seconds = static_cast<double>(sim::now_ns()) * 1e-9;
    constexpr int count = 4;
    for (int i = 0; i < count; ++i)
      call(first_function + mix_.next(now_seconds, random_), about(script_.call_seconds));
    rest(count * script_.call_seconds);
  }

  void rest(double worked_seconds) {
    if (script_.sleep_per_second > 0)
      std::this_thread::sleep_for(
          std::chrono::duration<double>(script_.sleep_per_second * about(worked_seconds)));
  }

  Script script_;
  std::mt19937 random_;
  sim::CallMix mix_;
  std::size_t turn_ = 0;
  std::int64_t start_ns_ = sim::now_ns();
};

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (Player::*)()> patterns = {{"turns", &Player::turns},
                                                              {"calls", &Player::calls},
                                                              {"both", &Player::both},
                                                              {"requests", &Player::requests},
                                                              {"tasks", &Player::tasks}};
  if (argc != 12 || !patterns.contains(argv[1])) {
    std::fputs("usage: see the top of tests/sim/phases.cpp\n", stderr);
    return 2;
  }
  const auto argument = [&](int index) { return std::atof(argv[index]); };
  const std::int64_t end_ns = sim::now_ns() + static_cast<std::int64_t>(argument(2) * 1e9);
  const Script script{
      argument(4), argument(5), argument(6) / (1 - argument(6)), {argument(9), argument(10), argument(11)}};
  through_shared_leaf = argument(7) != 0;
  const auto work = [&, play = patterns.at(argv[1])](unsigned thread) {
    for (Player player(script, 100 * static_cast<unsigned>(argument(8)) + thread); sim::now_ns() < end_ns;)
      (player.*play)();
  };
  std::vector<std::jthread> threads;
  for (unsigned thread = 1; thread < static_cast<unsigned>(argument(3)); ++thread)
    threads.emplace_back(work, thread);
  work(0);
}
