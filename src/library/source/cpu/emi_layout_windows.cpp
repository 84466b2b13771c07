// Fails the build if emi.hpp differs from the system's emi.h, which an MSVC build must have.
#include <cstddef>

#include "os/windows.hpp"
#include "source/cpu/emi.hpp"

#if defined(_MSC_VER) || __has_include(<emi.h>)
#include <winioctl.h>

// The header's GUID is otherwise a symbol that only the linker knows.
#pragma push_macro("DEFINE_GUID")
#undef DEFINE_GUID
#define DEFINE_GUID(name, first, second, third, ...) \
  constexpr GUID sdk_##name = {first, second, third, {__VA_ARGS__}}
#include <emi.h>
#pragma pop_macro("DEFINE_GUID")

namespace joules::source::emi {

constexpr bool is_the_device_class(const GUID& guid) {
  for (int byte = 0; byte < 8; ++byte) {
    if (guid.Data4[byte] != device_class.rest[byte]) return false;
  }
  return guid.Data1 == device_class.first && guid.Data2 == device_class.second &&
         guid.Data3 == device_class.third;
}
static_assert(is_the_device_class(sdk_GUID_DEVICE_ENERGY_METER));

static_assert(get_version == IOCTL_EMI_GET_VERSION);
static_assert(get_metadata_size == IOCTL_EMI_GET_METADATA_SIZE);
static_assert(get_metadata == IOCTL_EMI_GET_METADATA);
static_assert(get_measurement == IOCTL_EMI_GET_MEASUREMENT);
static_assert(EMI_VERSION_V1 == 1 && EMI_VERSION_V2 == 2);
static_assert(picowatt_hours == static_cast<std::uint32_t>(EmiMeasurementUnitPicowattHours));
static_assert(sizeof(EMI_VERSION) == sizeof(std::uint16_t));
static_assert(sizeof(EMI_METADATA_SIZE) == sizeof(std::uint32_t));
static_assert(sizeof(EMI_MEASUREMENT_UNIT) == sizeof(std::uint32_t));

static_assert(offsetof(EMI_METADATA_V1, MeasurementUnit) == v1_unit_at);
static_assert(offsetof(EMI_METADATA_V1, MeteredHardwareNameSize) == v1_name_size_at);
static_assert(offsetof(EMI_METADATA_V1, MeteredHardwareName) == v1_name_size_at + sizeof(std::uint16_t));
static_assert(offsetof(EMI_METADATA_V2, ChannelCount) == v2_channel_count_at);
static_assert(offsetof(EMI_METADATA_V2, Channels) == v2_channels_at);
static_assert(offsetof(EMI_CHANNEL_V2, MeasurementUnit) == channel_unit_at);
static_assert(offsetof(EMI_CHANNEL_V2, ChannelNameSize) == channel_name_size_at);
static_assert(offsetof(EMI_CHANNEL_V2, ChannelName) == channel_name_size_at + sizeof(std::uint16_t));

static_assert(sizeof(EMI_CHANNEL_MEASUREMENT_DATA) == sizeof(Measurement));
static_assert(offsetof(EMI_CHANNEL_MEASUREMENT_DATA, AbsoluteEnergy) ==
              offsetof(Measurement, picowatt_hours));
static_assert(offsetof(EMI_CHANNEL_MEASUREMENT_DATA, AbsoluteTime) == offsetof(Measurement, time_100ns));

}  // namespace joules::source::emi
#endif
