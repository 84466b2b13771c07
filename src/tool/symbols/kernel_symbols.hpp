#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <unordered_map>
#include <vector>

#include "symbols/location.hpp"

namespace joules::symbols {

class KernelSymbols {
 public:
  /// Reads /proc/kallsyms. It knows nothing if the kernel hid the addresses.
  explicit KernelSymbols(std::istream& listing);

  /// Null for an address in no known function. It lives as long as this.
  const Location* find(std::uint64_t address);

 private:
  struct Entry {
    std::uint64_t begin;
    std::size_t name_at;
  };
  struct Known {
    Function function;
    Location location;
  };

  std::vector<Entry> entries_;
  /// Each ends in a NUL.
  std::string names_;
  std::unordered_map<std::uint64_t, Known> known_;
};

}  // namespace joules::symbols
