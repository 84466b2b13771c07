#include "source/counter_file.hpp"

#include <array>
#include <charconv>

#include "os/file.hpp"
#include "os/system.hpp"
#include "text/strings.hpp"

namespace joules::source {
namespace {

constexpr int empty_file = -1;
constexpr int not_a_number = -2;

class CounterFile final : public Sensor {
 public:
  CounterFile(Channel description, std::string path)
      : Sensor(std::move(description)), path_(std::move(path)), file_(os::File::open(path_)) {}

  Reading read(std::int64_t /*now_ns*/) noexcept override {
    Reading reading = read_once();
    // A host that publishes a counter by rewriting a file leaves it empty for a moment.
    for (int retries = 0; reading.error == empty_file && !failing_ && retries < 10; ++retries) {
      os::sleep_real_ns(200'000);
      reading = read_once();
    }
    failing_ = reading.error != 0;
    return reading;
  }

  std::string explain(int error) const override {
    if (error == empty_file) return path_ + " is empty";
    if (error == not_a_number) return path_ + " does not hold a whole number";
    return "cannot read " + path_ + ": " + os::describe_error(error);
  }

 private:
  Reading read_once() const noexcept {
    if (!file_) return {.error = file_.open_error()};
    std::array<char, 48> buffer;
    const std::ptrdiff_t size = file_.read_at(buffer, 0);
    if (size < 0) return {.error = static_cast<int>(-size)};
    const char* begin = buffer.data();
    const char* const end = begin + size;
    while (begin != end && *begin == ' ') ++begin;
    if (begin == end || *begin == '\n') return {.error = empty_file};
    Reading reading;
    const auto [rest, error] = std::from_chars(begin, end, reading.count);
    if (error != std::errc{} || (rest != end && static_cast<unsigned char>(*rest) > ' ')) {
      return {.error = not_a_number};
    }
    return reading;
  }

  std::string path_;
  os::File file_;
  bool failing_ = false;
};

}  // namespace

std::string read_attribute(const std::string& path) {
  return std::string(text::trim(os::read_file(path, nullptr, 1 << 16).value_or("")));
}

std::unique_ptr<Sensor> open_number_file(Channel channel, const std::string& path) {
  return std::make_unique<CounterFile>(std::move(channel), path);
}

OpenedCounter open_counter_file(Channel channel, const std::string& path) {
  auto counter = open_number_file(std::move(channel), path);
  const int error = counter->read(0).error;
  if (error != 0) counter = unreadable_sensor(counter->channel, counter->explain(error));
  return {std::move(counter), error};
}

}  // namespace joules::source
