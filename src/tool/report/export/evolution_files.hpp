#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "profile/recording.hpp"
#include "profile/view.hpp"

namespace joules::report {

/// One CSV for each function of a view: its joules in each whole second of Unix time in which it ran.
class EvolutionFiles {
 public:
  EvolutionFiles(const profile::Recording& recording, profile::Scope scope, std::string folder);
  void add(const attribute::Window& window, const attribute::WindowShares& shares);
  void finish();

 private:
  void close_second();
  void flush();

  const profile::Recording& recording_;
  profile::View view_;
  std::string folder_;
  bool has_energy_;
  std::int64_t second_ = 0;
  std::map<std::uint32_t, double> second_joules_;
  std::map<std::uint32_t, std::string> unwritten_rows_;
  std::size_t unwritten_bytes_ = 0;
};

}  // namespace joules::report
