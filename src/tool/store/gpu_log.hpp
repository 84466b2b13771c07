// The GPUs' part of profile.joules. Its table of calls is written and read as the CPU's is.
#pragma once

#include "profile/gpu_profile.hpp"

namespace protozero {
class pbf_reader;
}

namespace joules::store {

class GpuLogWriter {
 public:
  /// Appends the pools and the windows that are new, as fields of a schema::Gpu.
  void add_news(const profile::GpuProfile& gpu, std::string& message);
  static void add_shares(const attribute::GpuShares& shares, std::string& message);

 private:
  /// For each pool that has been written.
  std::vector<std::int64_t> written_until_ns_;
};

/// Takes the field at which a schema::Gpu stands. False for one that it does not know. Throws schema::Damage.
bool read_gpu_field(protozero::pbf_reader& message, profile::GpuProfile& gpu);

}  // namespace joules::store
