#include "symbols/file_image.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <utility>

namespace joules::symbols {
namespace {

constexpr std::uint64_t all_copies_bytes = 64 << 20;
std::atomic<std::uint64_t> copied_bytes = 0;

thread_local CutFileGuard* innermost_guard = nullptr;

char* page_of(const void* address) {
  return const_cast<char*>(static_cast<const char*>(address)) -
         reinterpret_cast<std::uintptr_t>(address) % ::getpagesize();
}

}  // namespace

CopyAllowance::~CopyAllowance() { copied_bytes -= taken_bytes_; }

bool CopyAllowance::take(std::uint64_t bytes) {
  if (2 * bytes + copied_bytes > all_copies_bytes) return false;
  copied_bytes += bytes;
  taken_bytes_ += bytes;
  return true;
}

// Cutting a file short takes even the pages that were written to out of a private mapping.
bool detach_pages(const os::File& file, std::span<const char> whole, std::span<const char> part) {
  char* const begin = page_of(part.data());
  const std::size_t size = page_of(part.data() + part.size() + ::getpagesize() - 1) - begin;
  void* copy = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED) return false;
  if (file.read_at({static_cast<char*>(copy), size}, begin - whole.data()) >=
          part.data() + part.size() - begin &&
      ::mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, begin) != MAP_FAILED)
    return true;
  ::munmap(copy, size);
  return false;
}

CutFileGuard::CutFileGuard() : outer_(std::exchange(innermost_guard, this)) {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action{};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(SIGBUS, &action, nullptr);
  });
}

CutFileGuard::~CutFileGuard() { innermost_guard = outer_; }

void CutFileGuard::on_bus_error(int number, siginfo_t* info, void* /*context*/) {
  if (innermost_guard != nullptr && info->si_code == BUS_ADRERR &&
      ::mmap(page_of(info->si_addr), ::getpagesize(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) != MAP_FAILED) {
    innermost_guard->has_read_zeros_ = 1;
    return;
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace joules::symbols
