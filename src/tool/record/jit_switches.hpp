// What --jit sets in a command's environment, and the files that runtimes leave behind because of it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "process/child.hpp"
#include "record/delivery.hpp"

namespace joules::record {

/// What --jit would set for a runtime, as one would type it before a command. Empty for any other language.
std::string jit_assignment(symbols::Language language);

class JitSwitches {
 public:
  /// Adds to the variables that the user has set.
  explicit JitSwitches(process::Launch& launch);
  JitSwitches(const JitSwitches&) = delete;
  JitSwitches& operator=(const JitSwitches&) = delete;
  /// Removes what the processes that have ended wrote, unless the user had asked for it too.
  ~JitSwitches();

  /// Learns of the command's processes, once the delivery's files have been opened.
  void note(const Delivery& delivery);

 private:
  bool is_ours(const std::string& path) const;
  void remove_maps(const std::string& folder, int inner_pid) const;
  void remove_logs(const std::string& folder) const;
  bool was_ours_and_has_ended(int pid) const;

  std::int64_t start_unix_ns_;
  std::uint32_t user_;
  /// The runtimes whose files the user has not asked for.
  std::set<symbols::Language> switched_;
  /// By process id.
  std::vector<bool> is_of_command_;
  /// Of the processes that have a /tmp or process ids of their own.
  std::vector<unwind::CodePlace> contained_;
  /// Node's logs are in these.
  std::set<std::string> working_folders_ = {"."};
};

}  // namespace joules::record
