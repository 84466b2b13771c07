// profile.joules: an append-only log of checksummed chunks. docs/formats.md describes it.
#pragma once

#include <cstdint>
#include <string>

#include "cluster/rank_recording.hpp"
#include "os/output.hpp"
#include "profile/accounting.hpp"

namespace joules::store {

inline constexpr const char* profile_log_name = "profile.joules";

class ProfileLogWriter {
 public:
  /// A rank is written at once, so that it is known even if it is killed before its first checkpoint.
  explicit ProfileLogWriter(const std::string& path, const std::optional<domain::Rank>& rank = {});

  void add(const profile::Profile& profile, const profile::Slice& slice);
  /// Writes out what was added. The file then opens as far as this, whatever happens next.
  void checkpoint(const profile::Profile& profile);
  /// Also stores the weights, so that any later version divides the energy in the same way.
  void finish(const profile::Profile& profile, bool with_weights);

 private:
  void add_definitions(const profile::CallTable& calls);
  void flush();

  os::OutputFile file_;
  std::string chunk_;
  std::size_t written_paths_ = 1;
  std::size_t written_functions_ = 0;
  std::uint32_t written_stacks_ = 1;
  std::size_t written_sites_ = 0;
};

/// A saved profile or run. Each member throws Error for a file that is corrupt or from a newer version.
class ProfileLog {
 public:
  /// `path` is the file, or the folder that holds it.
  explicit ProfileLog(const std::string& path);

  /// With its costs. One that was cut short opens as far as its last checkpoint, as `incomplete`, with a
  /// warning.
  profile::Profile load();
  /// Reads the slices of a profile that came from this file or went into it, and sets its costs and ledger.
  void replay(profile::Profile& profile, const profile::SliceVisitor& visit = {}) const;

  /// Reads only the start of the file.
  std::optional<domain::Rank> peek_rank() const;
  /// Reads no slice yet, and fits nothing.
  cluster::RankRecording load_recording();

 private:
  void for_each_block(const profile::Profile& profile,
                      const std::function<void(const profile::SliceBlock&)>& visit) const;

  std::string path_;
  os::File file_;
  /// The file may still be growing.
  std::uint64_t usable_bytes_ = UINT64_MAX;
};

}  // namespace joules::store
