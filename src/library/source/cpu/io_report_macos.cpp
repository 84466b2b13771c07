// The calls into IOReport and CoreFoundation. Both are loaded at run time: IOReport has no public header.
#include <array>

#include "os/dynamic_library.hpp"
#include "os/thread.hpp"
#include "source/cpu/io_report.hpp"
#include "source/sources.hpp"

namespace joules::source {
namespace {

using CfObject = const void*;
using CfIndex = long;
constexpr std::uint32_t cf_utf8 = 0x08000100;

class EnergyModel {
 public:
  EnergyModel() {
    if (!load()) return;
    const CfObject group = own(make_string_(nullptr, "Energy Model", cf_utf8));
    const CfObject channels = own(channels_in_group_(group, nullptr, 0, 0, 0));
    if (channels == nullptr) return;
    channels_ = own(mutable_copy_(nullptr, 0, channels));
    channels_key_ = own(make_string_(nullptr, "IOReportChannels", cf_utf8));
    CfObject subscribed = nullptr;
    subscription_ = own(subscribe_(nullptr, channels_, &subscribed, 0, nullptr));
    own(subscribed);
  }
  EnergyModel(const EnergyModel&) = delete;
  EnergyModel& operator=(const EnergyModel&) = delete;
  ~EnergyModel() {
    if (is_forked()) return;
    for (; !owned_.empty(); owned_.pop_back()) release_(owned_.back());
  }

  std::vector<io_report::ChannelValue> sample() const {
    std::vector<io_report::ChannelValue> values;
    if (subscription_ == nullptr || is_forked()) return values;
    const std::unique_ptr<const void, void (*)(CfObject)> samples(sample_(subscription_, channels_, nullptr),
                                                                  release_);
    const CfObject channels = samples ? dictionary_value_(samples.get(), channels_key_) : nullptr;
    const CfIndex count = channels != nullptr ? array_size_(channels) : 0;
    for (CfIndex index = 0; index < count; ++index) {
      const CfObject channel = array_value_(channels, index);
      values.push_back(
          {text_of(channel_name_(channel)), text_of(unit_label_(channel)), integer_value_(channel, 0)});
    }
    return values;
  }

 private:
  bool load() {
    const os::DynamicLibrary core({"/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation"});
    const os::DynamicLibrary report({"/usr/lib/libIOReport.dylib"});
    const auto find = [](const os::DynamicLibrary& library, const char* name, auto*& function) {
      library.find(name, function);
      return function != nullptr;
    };
    return find(core, "CFRelease", release_) && find(core, "CFStringCreateWithCString", make_string_) &&
           find(core, "CFStringGetCString", copy_string_) &&
           find(core, "CFDictionaryCreateMutableCopy", mutable_copy_) &&
           find(core, "CFDictionaryGetValue", dictionary_value_) &&
           find(core, "CFArrayGetCount", array_size_) && find(core, "CFArrayGetValueAtIndex", array_value_) &&
           find(report, "IOReportCopyChannelsInGroup", channels_in_group_) &&
           find(report, "IOReportCreateSubscription", subscribe_) &&
           find(report, "IOReportCreateSamples", sample_) &&
           find(report, "IOReportChannelGetChannelName", channel_name_) &&
           find(report, "IOReportChannelGetUnitLabel", unit_label_) &&
           find(report, "IOReportSimpleGetIntegerValue", integer_value_);
  }

  CfObject own(CfObject object) {
    if (object != nullptr) owned_.push_back(object);
    return object;
  }

  // A forked child has none of its parent's Mach ports, and CoreFoundation may abort in it.
  bool is_forked() const { return os::process_id() != process_id_; }

  std::string text_of(CfObject string) const {
    std::array<char, 128> text{};
    const bool fits = string != nullptr && copy_string_(string, text.data(), text.size(), cf_utf8) != 0;
    return fits ? text.data() : "";
  }

  void (*release_)(CfObject) = nullptr;
  CfObject (*make_string_)(CfObject allocator, const char*, std::uint32_t) = nullptr;
  unsigned char (*copy_string_)(CfObject, char*, CfIndex, std::uint32_t) = nullptr;
  CfObject (*mutable_copy_)(CfObject allocator, CfIndex capacity, CfObject) = nullptr;
  CfObject (*dictionary_value_)(CfObject, CfObject key) = nullptr;
  CfIndex (*array_size_)(CfObject) = nullptr;
  CfObject (*array_value_)(CfObject, CfIndex) = nullptr;
  CfObject (*channels_in_group_)(CfObject, CfObject, std::uint64_t, std::uint64_t, std::uint64_t) = nullptr;
  CfObject (*subscribe_)(void*, CfObject, CfObject*, std::uint64_t, CfObject) = nullptr;
  CfObject (*sample_)(CfObject, CfObject, CfObject) = nullptr;
  CfObject (*channel_name_)(CfObject) = nullptr;
  CfObject (*unit_label_)(CfObject) = nullptr;
  std::int64_t (*integer_value_)(CfObject, std::int32_t) = nullptr;

  std::int64_t process_id_ = os::process_id();
  std::vector<CfObject> owned_;
  CfObject channels_ = nullptr;
  CfObject channels_key_ = nullptr;
  CfObject subscription_ = nullptr;
};

}  // namespace

Finding find_io_report(const Settings& /*settings*/) {
  return io_report::find_in([model = std::make_shared<const EnergyModel>()] { return model->sample(); });
}

}  // namespace joules::source
