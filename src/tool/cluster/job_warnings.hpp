#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/job.hpp"

namespace joules::cluster {

/// Says once what many ranks warn of, and what makes ranks unlike each other.
class JobWarnings {
 public:
  void add(const RankRecording& recording);
  void add(int rank, const domain::Warning& warning);
  domain::Warnings list() const;

 private:
  struct Group {
    domain::Warning first;
    bool varies = false;
    std::vector<int> ranks;
  };

  std::size_t rank_count_ = 0;
  /// The key is the warnings' code.
  std::map<std::string, Group> groups_;
  std::size_t dropped_count_ = 0;
  /// The ranks that have each value of each condition.
  std::map<std::string, std::map<std::string, std::vector<int>>> conditions_;
  /// The wall clock less the monotonic one, of the latest rank.
  std::string host_;
  std::int64_t clock_offset_ns_ = 0;
};

}  // namespace joules::cluster
