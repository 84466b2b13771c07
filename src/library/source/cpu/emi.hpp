// Windows' Energy Meter Interface. Older MinGW has no emi.h; emi_layout_windows.cpp holds these to the SDK's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "source/sensor.hpp"

namespace joules::source::emi {

struct Guid {
  std::uint32_t first;
  std::uint16_t second;
  std::uint16_t third;
  std::uint8_t rest[8];
};
inline constexpr Guid device_class = {
    0x45BD8344, 0x7ED6, 0x49CF, {0xA4, 0x40, 0xC2, 0x76, 0xC9, 0x33, 0xB0, 0x53}};

enum Request : std::uint32_t {
  get_version = 0x224000,
  get_metadata_size = 0x224004,
  get_metadata = 0x224008,
  get_measurement = 0x22400C,
};

inline constexpr std::uint32_t picowatt_hours = 0;

/// These are offsets in bytes. A name is UTF-16, and follows its size in bytes.
inline constexpr std::size_t v1_unit_at = 0;
inline constexpr std::size_t v1_name_size_at = 70;
inline constexpr std::size_t v2_channel_count_at = 66;
inline constexpr std::size_t v2_channels_at = 68;
inline constexpr std::size_t channel_unit_at = 0;
inline constexpr std::size_t channel_name_size_at = 4;

struct Measurement {
  std::uint64_t picowatt_hours;
  std::uint64_t time_100ns;
};

/// Makes a request of one open device: the number of bytes of its answer, or minus the error.
using Device = std::function<std::ptrdiff_t(Request, std::span<char> answer)>;

Finding find_in(const std::vector<Device>& devices);

}  // namespace joules::source::emi
