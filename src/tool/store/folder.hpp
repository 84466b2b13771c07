// A result's folder: its name, and the files in it.
#pragma once

#include "profile/recording.hpp"

namespace joules::store {

inline constexpr const char* profile_log_name = "profile.joules";
inline constexpr const char* summary_name = "summary.json";
inline constexpr const char* page_name = "report.html";
inline constexpr const char* default_parent_folder = "joules-results";

/// Which CSV files a profile's folder gets, besides total/methods.
struct FolderContents {
  struct Runtime {
    bool enabled = true;
    /// If this is false, each second gets a file of its own.
    bool overwrite = true;
  };

  Runtime runtime_methods;
  Runtime runtime_call_trees;
  bool call_trees = true;
  bool evolution = true;
  /// Whether large files fold their smallest rows into one.
  bool is_bounded = true;
};

bool has_log(const std::string& folder);

/// Makes appName-PID-start_timestamp in `parent`, or for a rank appName-HOST-rankN-PID-start_timestamp.
std::string make_folder(const std::string& parent, const profile::Recording& recording,
                        const std::optional<domain::Rank>& rank);

}  // namespace joules::store
