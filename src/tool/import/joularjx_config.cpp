#include "import/joularjx_config.hpp"

#include <map>

#include "joules/joules.hpp"
#include "os/file.hpp"
#include "text/number.hpp"
#include "text/properties.hpp"
#include "text/strings.hpp"

namespace joules::import {
namespace {

constexpr std::size_t max_config_bytes = 1 << 20;

class Reader {
 public:
  Reader(std::string path, const store::FolderContents& defaults)
      : path_(std::move(path)), config_{.contents = defaults} {}

  void read(const text::Property& property) {
    property_ = property;
    const std::string key = text::to_lower(property.key);
    if (read_switch(key) || read_setting(key) || is_for_java_only(key)) {
      config_.has_known_key = true;
    } else {
      config_.warnings.push_back(
          {"unknown_key:" + property.key,
           place() + "the key " + text::quoted(property.key) + " is unknown, and ignored"});
    }
  }

  JoularJxConfig finish() {
    if (vm_monitoring_ && config_.power_file.empty())
      throw Error(path_ +
                  ": vm-monitoring is true, but no vm-power-path names the file with the power; add one");
    if (!vm_monitoring_) config_.power_file.clear();
    return std::move(config_);
  }

 private:
  static bool is_for_java_only(const std::string& key) {
    return key == "application-server" || key == "evolution-data-path" || key == "powermonitor-path" ||
           key.starts_with("joular-core");
  }

  std::string place() const { return path_ + ", line " + std::to_string(property_.line) + ": "; }

  [[noreturn]] void refuse(const std::string& expected) const {
    throw Error(place() + property_.key + " is " + text::quoted(property_.value) + "; write " + expected);
  }

  template <typename Value>
  Value choose(const std::map<std::string, Value>& choices, const std::string& expected) const {
    const auto choice = choices.find(text::to_lower(property_.value));
    if (choice == choices.end()) refuse(expected);
    return choice->second;
  }

  bool read_switch(const std::string& key) {
    store::FolderContents& contents = config_.contents;
    bool hides_agent =
        true;  // the profiler always has its own row in the ledger, and none among the functions
    const std::map<std::string, bool*> switches = {
        {"save-runtime-data", &contents.runtime_methods.enabled},
        {"overwrite-runtime-data", &contents.runtime_methods.overwrite},
        {"enable-call-trees-consumption", &contents.call_trees},
        {"save-call-trees-runtime-data", &contents.runtime_call_trees.enabled},
        {"overwrite-call-trees-runtime-data", &contents.runtime_call_trees.overwrite},
        {"track-consumption-evolution", &contents.evolution},
        {"hide-agent-consumption", &hides_agent},
        {"vm-monitoring", &vm_monitoring_}};
    const auto found = switches.find(key);
    if (found != switches.end())
      *found->second = choose<bool>({{"true", true}, {"false", false}}, "true or false");
    return found != switches.end();
  }

  bool read_setting(const std::string& key) {
    if (key == "filter-method-names") {
      read_filters();
    } else if (key == "stack-monitoring-sample-rate") {
      const auto milliseconds = text::parse_unsigned(property_.value).value_or(0);
      if (milliseconds < 1 || milliseconds > 1000) refuse("the milliseconds between samples, from 1 to 1000");
      config_.frequency_hz = 1000 / static_cast<double>(milliseconds);
    } else if (key == "logger-level") {
      using enum Verbosity;
      config_.verbosity = choose<Verbosity>(
          {{"off", errors}, {"severe", errors}, {"warning", warnings}, {"info", everything}},
          "OFF, SEVERE, WARNING or INFO");
    } else if (key == "vm-power-path") {
      config_.power_file = property_.value;
    } else if (key == "vm-power-format") {
      choose<bool>({{"watts", true}, {"powerjoular", true}, {"", true}},
                   "watts or powerjoular");  // the file itself tells which
    } else {
      return false;
    }
    return true;
  }

  void read_filters() {
    config_.filters.clear();
    if (property_.value == "Package") return;  // the placeholder in JoularJX's own file
    for (const std::string_view prefix : text::split(property_.value, ',')) {
      if (!text::trim(prefix).empty()) config_.filters.emplace_back(text::trim(prefix));
    }
  }

  std::string path_;
  text::Property property_;
  JoularJxConfig config_;
  bool vm_monitoring_ = false;
};

}  // namespace

JoularJxConfig read_joularjx_config(const std::string& path, const store::FolderContents& defaults) {
  const std::string content = os::read_text(path, max_config_bytes, "name a config.properties");
  Reader reader(path, defaults);
  for (const text::Property& property : text::parse_properties(content)) reader.read(property);
  return reader.finish();
}

}  // namespace joules::import
