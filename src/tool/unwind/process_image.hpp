#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "os/file.hpp"
#include "symbols/location.hpp"

namespace joules::unwind {

class MappedFile;

/// A folder as a process sees it. It stays within reach when the process and its container are gone.
struct ProcessFolder {
  /// Null if Joules sees the same folder at the same path.
  std::shared_ptr<const os::File> handle;
  /// The path for Joules to use.
  std::string path;
};

/// Where a process names the code that it generates, and what sets its files apart from a stranger's.
struct CodePlace {
  int pid = 0;
  /// In its own namespace.
  int inner_pid = 0;
  std::uint32_t owner = 0;
  std::int64_t start_unix_ns = 0;
  ProcessFolder temporary;
  ProcessFolder jitdump_folder;
  std::string jitdump_name;

  std::string perf_map_name() const { return "perf-" + std::to_string(inner_pid) + ".map"; }
};

/// A process from its fork or exec to its next exec or its end, as far as its generated code is concerned.
/// Any thread may use it.
class ProcessImage {
 public:
  /// `parent` is that of which it inherits generated code, or null.
  ProcessImage(int pid, std::shared_ptr<ProcessImage> parent);

  /// Learns from each mapping, which must happen while the process lives.
  void note(const MappedFile& file);
  void end() { has_ended_ = true; }

  /// Nothing until it has mapped memory for generated code.
  std::optional<CodePlace> place() const;
  const std::shared_ptr<ProcessImage>& parent() const { return parent_; }
  /// Of the runtime whose library it has mapped.
  symbols::Language language() const { return language_; }
  bool has_ended() const { return has_ended_; }

 private:
  int pid_;
  std::shared_ptr<ProcessImage> parent_;
  int generation_;
  std::atomic<symbols::Language> language_ = symbols::Language::native;
  std::atomic<bool> has_ended_ = false;
  mutable std::mutex mutex_;
  std::optional<CodePlace> place_;
};

}  // namespace joules::unwind
