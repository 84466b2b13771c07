// A file that is read in place can change under its reader: `cp` first cuts it to nothing, which makes a read
// a SIGBUS, and then fills it with another program.
#pragma once

#include <csignal>
#include <cstdint>
#include <span>

#include "os/file.hpp"

namespace joules::symbols {

/// A share of the memory that all copies of programs and libraries may take together.
class CopyAllowance {
 public:
  CopyAllowance() = default;
  CopyAllowance(const CopyAllowance&) = delete;
  CopyAllowance& operator=(const CopyAllowance&) = delete;
  ~CopyAllowance();

  /// No file gets more than half of what is left, so that there is always some for small ones.
  bool take(std::uint64_t bytes);

 private:
  std::uint64_t taken_bytes_ = 0;
};

/// Puts a private copy in place of the pages that hold `part`, in the mapping `whole` of the file.
bool detach_pages(const os::File& file, std::span<const char> whole, std::span<const char> part);

/// While this lives, its thread reads zeros where a mapped file has been cut short.
class CutFileGuard {
 public:
  CutFileGuard();
  CutFileGuard(const CutFileGuard&) = delete;
  CutFileGuard& operator=(const CutFileGuard&) = delete;
  ~CutFileGuard();

  bool has_read_zeros() const { return has_read_zeros_ != 0; }

 private:
  static void on_bus_error(int number, siginfo_t* info, void* context);

  CutFileGuard* outer_;
  volatile std::sig_atomic_t has_read_zeros_ = 0;
};

}  // namespace joules::symbols
