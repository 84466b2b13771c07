// profile.joules: an append-only log of checksummed chunks. docs/reference/formats.md describes it.
#pragma once

#include "cluster/job.hpp"
#include "os/output.hpp"
#include "store/folder.hpp"
#include "store/gpu_log.hpp"
#include "store/window_joiner.hpp"

namespace joules::store {

/// Past its first 8 MB, a log is deflated, and its windows are joined as far as WindowJoiner finds necessary.
class ProfileLogWriter {
 public:
  /// A rank is written at once, so that it is known even if it is killed before its first checkpoint.
  explicit ProfileLogWriter(const std::string& path, const std::optional<domain::Rank>& rank = {});

  void add(const profile::Recording& recording, const attribute::Window& window);
  /// Writes out what was added. The file then opens as far as this, whatever happens next. If this
  /// throws Error, nothing is lost: the next call writes it.
  void checkpoint(const profile::Recording& recording);
  /// Call it before the functions are renamed in the recording.
  void add_late_names(const profile::Recording& recording,
                      const std::map<std::uint32_t, profile::Function>& functions);
  /// Also stores the weights, so that any later version divides the energy in the same way.
  void finish(const profile::Recording& recording, bool with_weights = true);

  std::size_t unwritten_bytes() const { return unwritten_.size(); }
  /// Writes the whole log to another file, with what could not be written to its own.
  void save_copy(const std::string& path) const;

 private:
  /// How much of a table of calls has been written.
  struct WrittenTable {
    std::size_t paths = 1;
    std::size_t functions = 0;
    std::uint32_t stacks = 1;
    std::size_t sites = 0;
    std::uint32_t call_lines = 1;

    void add_the_rest(const profile::CallTable& calls, std::string& message);
  };

  void add_joined_window(const profile::TaskTable& tasks);
  void add_definitions(const profile::Recording& recording);
  void add_gpu(const profile::GpuProfile& gpu);
  void add_tasks(const profile::TaskTable& tasks);
  void add_checkpoint(const profile::Recording& recording);
  void flush();
  void write(std::string_view bytes);

  std::string path_;
  os::OutputFile file_;
  std::uint64_t written_bytes_ = 0;
  std::string unwritten_;
  std::string chunk_;
  /// The time that the windows in the chunk cover.
  double chunk_seconds_ = 0;
  WindowJoiner joiner_;
  WrittenTable table_;
  WrittenTable gpu_table_;
  GpuLogWriter gpu_;
  std::uint64_t unwritten_task_revision_ = 0;
};

// A log is named by its file, or by the folder that holds it. Each reader throws Error for a file that is
// corrupt or from a newer version.

/// Reads only the start of the file.
std::optional<domain::Rank> peek_rank(const std::string& file_or_folder);

/// Reads no window yet, and fits nothing. A file that was cut short opens as far as its last checkpoint, as
/// `incomplete`, with a warning.
cluster::RankRecording read_log(const std::string& file_or_folder);

/// Reads the log, and also finds its weights, its ledger and its costs.
cluster::RankRecording load_log(const std::string& path);

/// Cursors over the windows of a recording that came from that file or went into it.
std::function<cluster::WindowCursor()> logged_windows(const profile::Recording& recording,
                                                      const std::string& path,
                                                      std::uint64_t limit_bytes = UINT64_MAX);

/// The recording must outlive the feed.
profile::WindowFeed feed_of(const profile::Recording& recording,
                            std::function<cluster::WindowCursor()> read_windows);

}  // namespace joules::store
