#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/recording.hpp"
#include "profile/view.hpp"

namespace joules::report {

/// One CSV for each function of a view: its joules in each whole second of Unix time in which it ran.
class EvolutionFiles {
 public:
  /// If it `is_bounded`, the profile's costs so far choose the functions, and the others share one file.
  EvolutionFiles(const profile::Recording& recording, profile::Scope scope, std::string folder,
                 bool is_bounded);
  void add(const attribute::Window& window, const attribute::WindowShares& shares);
  void finish();
  bool has_folded() const { return files_.back().is_started; }

 private:
  struct File {
    std::uint32_t function = 0;
    double second_joules = 0;
    bool ran_this_second = false;
    bool is_started = false;
    std::string unwritten_rows;
  };

  std::vector<std::uint32_t> choose_functions(profile::View& view, bool is_bounded) const;
  std::string path_of(std::uint32_t function) const;
  void close_second();
  void flush();

  const profile::Recording& recording_;
  std::string folder_;
  bool has_energy_;
  /// The last is that of the rest.
  std::vector<File> files_;
  /// Null for a site outside the view.
  std::vector<File*> file_of_site_;
  std::int64_t second_ = 0;
  std::vector<File*> second_files_;
  std::size_t unwritten_bytes_ = 0;
};

}  // namespace joules::report
