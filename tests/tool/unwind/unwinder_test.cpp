#include "unwind/unwinder.hpp"

#include <gmock/gmock.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "os/output.hpp"
#include "os/system.hpp"
#include "sample/mappings.hpp"
#include "symbols/elf_file.hpp"
#include "tool/unwind/chains.hpp"
#include "unwind/file_opener.hpp"

namespace {

using namespace joules;
using testing::ElementsAre;

struct Capture {
  sample::Sample sample;
  std::vector<char> stack = std::vector<char>(1 << 16);
  const char* stack_end = nullptr;
};

Capture* pending_capture = nullptr;

// Byte by byte and unchecked, since a stack holds the sanitizers' guards.
[[gnu::no_sanitize_address]] void capture_if_spinning(int, siginfo_t*, void* context) {
  const auto registers = sample::registers_from_signal(static_cast<ucontext_t*>(context)->uc_mcontext);
  constexpr std::uint64_t spin_bytes = 32;
  if (chains::is_released != 0 || registers.pc - reinterpret_cast<std::uint64_t>(&chains::spin) > spin_bytes)
    return;
  const auto* top =
      std::bit_cast<const volatile char*>(registers.general[sample::architecture.stack_pointer]);
  Capture& capture = *pending_capture;
  capture.sample = {.pid = ::getpid(), .registers = registers};
  capture.stack.resize(std::min<std::size_t>(capture.stack.size(), capture.stack_end - top));
  for (std::size_t index = 0; index < capture.stack.size(); ++index) capture.stack[index] = top[index];
  chains::is_released = 1;
}

// Interrupts the calling thread, once `work` has reached chains::spin.
Capture capture_of(const std::function<void()>& work) {
  Capture capture;
  pthread_attr_t attributes;
  void* stack_begin = nullptr;
  std::size_t stack_bytes = 0;
  ::pthread_getattr_np(::pthread_self(), &attributes);
  ::pthread_attr_getstack(&attributes, &stack_begin, &stack_bytes);
  ::pthread_attr_destroy(&attributes);
  capture.stack_end = static_cast<const char*>(stack_begin) + stack_bytes;

  pending_capture = &capture;
  chains::is_released = 0;
  struct sigaction action{};
  action.sa_sigaction = capture_if_spinning;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  ::sigaction(SIGUSR2, &action, nullptr);
  const std::jthread interrupter([target = ::pthread_self()] {
    for (; chains::is_released == 0; ::usleep(1000)) ::pthread_kill(target, SIGUSR2);
  });
  work();
  pending_capture = nullptr;
  return capture;
}

class Unwinding : public testing::Test {
 protected:
  Unwinding() {
    for (const sample::Mapping& mapping : sample::read_mappings(::getpid()))
      unwind::FileOpener().open(*spaces.apply(mapping), mapping.pid);
  }

  /// The functions of chains.cpp on the stack, outermost first.
  std::vector<std::string> chain_of(const Capture& capture) {
    sample::Sample sample = capture.sample;
    sample.stack = capture.stack;
    const unwind::Stack& stack = unwinder.unwind(*spaces.of(sample.pid), sample);
    unwind::Stack known;
    EXPECT_TRUE(unwind::unwind_if_known(*spaces.of(sample.pid), sample, known));
    EXPECT_EQ(known.locations, stack.locations);
    is_complete = stack.is_complete;
    std::vector<std::string> names;
    for (auto location = stack.locations.rbegin(); location != stack.locations.rend(); ++location) {
      for (const symbols::Frame& frame : **location) {
        const std::string& name = frame.function->name;
        if (name.starts_with("chains::") || name == "bare_code")
          names.push_back(name.substr(0, name.find('(')));
      }
    }
    return names;
  }

  unwind::AddressSpaces spaces;
  unwind::Unwinder unwinder;
  bool is_complete = false;
};

const auto plain_chain =
    ElementsAre("chains::plain", "chains::inlined", "chains::sized_at_run_time", "chains::spin");

TEST_F(Unwinding, ReachesTheStartOfTheProgramFromALeafWithoutAFrame) {
  EXPECT_THAT(chain_of(capture_of([] { chains::plain(chains::spin); })), plain_chain);
  EXPECT_TRUE(is_complete);
}

TEST_F(Unwinding, ReachesTheStartOfAnotherThread) {
  Capture capture;
  std::thread([&] { capture = capture_of([] { chains::plain(chains::spin); }); }).join();
  EXPECT_THAT(chain_of(capture), plain_chain);
  EXPECT_TRUE(is_complete);
}

TEST_F(Unwinding, KeepsEveryLevelOfARecursion) {
  EXPECT_EQ(chain_of(capture_of([] { chains::recursive(100, chains::spin); })).size(), 101);
  EXPECT_TRUE(is_complete);
}

TEST_F(Unwinding, PassesThroughTheCLibrary) {
  EXPECT_THAT(chain_of(capture_of([] { chains::through_libc(chains::spin); })),
              ElementsAre("chains::through_libc", "chains::compare", "chains::spin"));
  EXPECT_TRUE(is_complete);
}

TEST_F(Unwinding, PassesThroughASignalHandler) {
  EXPECT_THAT(chain_of(capture_of([] { chains::through_signal(chains::spin); })),
              ElementsAre("chains::through_signal", "chains::handler", "chains::spin"));
  EXPECT_TRUE(is_complete);
}

TEST_F(Unwinding, PassesThroughCodeWithoutATableByItsFramePointer) {
  EXPECT_THAT(chain_of(capture_of([] { chains::through_bare_code(chains::spin); })),
              ElementsAre("chains::through_bare_code", "bare_code", "chains::spin"));
  EXPECT_TRUE(is_complete);
}

TEST_F(Unwinding, AStackThatIsCutShortKeepsItsLeafAndIsNotComplete) {
  Capture capture = capture_of([] { chains::recursive(100, chains::spin); });
  capture.stack.resize(1000);
  const auto names = chain_of(capture);
  ASSERT_THAT(names, testing::SizeIs(testing::AllOf(testing::Gt(2), testing::Lt(12))));
  EXPECT_EQ(names.back(), "chains::spin");
  EXPECT_FALSE(is_complete);
}

/// The program's code is taken to come from a copy that is too large to hold in memory.
class UnwindingALargeProgram : public Unwinding {
 protected:
  UnwindingALargeProgram() {
    const auto address = reinterpret_cast<std::uint64_t>(&chains::spin);
    for (const sample::Mapping& each : sample::read_mappings(::getpid())) {
      if (each.begin <= address && address < each.end) mapping = each;
    }
    std::filesystem::copy_file(mapping.path, copy.path(), std::filesystem::copy_options::overwrite_existing);
    std::filesystem::resize_file(copy.path(), std::filesystem::file_size(copy.path()) + (40 << 20));
    mapping.path = copy.path();
    mapping.inode = os::status(copy.path()).value_or(os::FileStatus{}).inode;
    mapping.unix_ns = os::unix_ns();
  }

  void overwrite() const { std::ofstream(copy.path()) << "another program"; }

  const os::TemporaryFile copy;
  sample::Mapping mapping;
};

TEST_F(UnwindingALargeProgram, ItKeepsItsSymbolsAndUnwindTablesWhenItIsOverwritten) {
  const Capture first = capture_of([] { chains::plain(chains::spin); });
  const Capture second = capture_of([] { chains::through_libc(chains::spin); });
  unwind::FileOpener().open(*spaces.apply(mapping), mapping.pid);
  EXPECT_THAT(chain_of(first), plain_chain);
  overwrite();
  EXPECT_THAT(chain_of(second), ElementsAre("chains::through_libc", "chains::compare", "chains::spin"));
  EXPECT_TRUE(is_complete);
  EXPECT_THAT(chain_of(first), plain_chain);
}

TEST_F(UnwindingALargeProgram, AFileThatChangedAfterItWasMappedIsNotTakenForIt) {
  ::usleep(20'000);
  std::ofstream(copy.path(), std::ios::app) << "another build";
  const auto file = spaces.apply(mapping);
  unwind::FileOpener().open(*file, mapping.pid);
  EXPECT_EQ(file->module(), nullptr);
}

TEST_F(UnwindingALargeProgram, NorIsAnotherFileUnderItsName) {
  struct stat status{};
  ASSERT_EQ(::stat(copy.path().c_str(), &status), 0);
  mapping.device = status.st_dev;
  mapping.inode = status.st_ino + 1;
  const auto file = spaces.apply(mapping);
  unwind::FileOpener().open(*file, mapping.pid);
  EXPECT_EQ(file->module(), nullptr);
}

TEST_F(UnwindingALargeProgram, AReadPastItsNewEndGivesZerosAndIsNoted) {
  const auto file = symbols::ElfFile::open(copy.path(), copy.path());
  overwrite();
  const symbols::CutFileGuard guard;
  EXPECT_TRUE(file->is_overwritten());
  EXPECT_FALSE(guard.has_read_zeros());
  EXPECT_EQ(file->word_at(30 << 20), 0);
  EXPECT_TRUE(guard.has_read_zeros());
}

TEST_F(Unwinding, AStackOfNoiseKeepsItsLeaf) {
  Capture capture = capture_of([] { chains::plain(chains::spin); });
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    for (char& byte : capture.stack) byte = static_cast<char>(random());
    const auto names = chain_of(capture);
    ASSERT_FALSE(names.empty());
    EXPECT_EQ(names.back(), "chains::spin");
    EXPECT_FALSE(is_complete);
  }
}

}  // namespace
