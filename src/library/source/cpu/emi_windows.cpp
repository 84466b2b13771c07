// The system calls of the Energy Meter Interface, which need no driver and no administrator.
#include <bit>
#include <cwchar>

#include "os/windows.hpp"
#include "source/cpu/emi.hpp"
#include "source/sources.hpp"

// This header needs windows.h before it.
#include <cfgmgr32.h>

namespace joules::source {
namespace {

std::vector<std::wstring> list_energy_meters() {
  auto device_class = std::bit_cast<GUID>(emi::device_class);
  std::wstring list;
  CONFIGRET result = CR_BUFFER_SMALL;
  // A device may arrive between the two calls.
  for (int attempt = 0; attempt < 5 && result == CR_BUFFER_SMALL; ++attempt) {
    ULONG length = 0;
    result = ::CM_Get_Device_Interface_List_SizeW(&length, &device_class, nullptr,
                                                  CM_GET_DEVICE_INTERFACE_LIST_PRESENT);
    if (result != CR_SUCCESS) break;
    list.assign(length + 1, L'\0');
    result = ::CM_Get_Device_Interface_ListW(&device_class, nullptr, list.data(), length,
                                             CM_GET_DEVICE_INTERFACE_LIST_PRESENT);
  }
  std::vector<std::wstring> paths;
  if (result != CR_SUCCESS) return paths;
  for (const wchar_t* path = list.c_str(); *path != L'\0'; path += std::wcslen(path) + 1)
    paths.emplace_back(path);
  return paths;
}

emi::Device open_energy_meter(const std::wstring& path) {
  const auto file = std::make_shared<const os::File>(os::adopt(::CreateFileW(
      path.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0, nullptr)));
  return [file](emi::Request request, std::span<char> answer) -> std::ptrdiff_t {
    if (!*file) return -file->open_error();
    DWORD size = 0;
    if (::DeviceIoControl(os::handle_of(*file), request, nullptr, 0, answer.data(),
                          static_cast<DWORD>(answer.size()), &size, nullptr) == FALSE)
      return -os::last_error();
    return static_cast<std::ptrdiff_t>(size);
  };
}

}  // namespace

Finding find_emi(const Settings& /*settings*/) {
  std::vector<emi::Device> devices;
  for (const std::wstring& path : list_energy_meters()) devices.push_back(open_energy_meter(path));
  return emi::find_in(devices);
}

}  // namespace joules::source
