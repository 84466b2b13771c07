#pragma once

#include <memory>
#include <string>

#include "symbols/code_files.hpp"
#include "unwind/process_image.hpp"

namespace joules::unwind {

/// What one process's perf map and jitdump say so far.
class ProcessCode {
 public:
  /// Reads what the files have gained. It trusts only those that the process can have written.
  void read(const ProcessImage& image);
  /// A JVM writes its map only on request, so this asks for it, unless that would keep the JVM too busy.
  /// `lacks_a_name` makes it more urgent. True if it did ask.
  bool ask_jvm(const ProcessImage& image, bool lacks_a_name);
  /// The next request is made however soon it comes.
  void forget_last_request() { request_ns_ = asked_ns_ = 0; }

  /// Null if neither file names the address at that time, on the monotonic clock.
  const symbols::CodeMap::Code* find(std::uint64_t address, std::int64_t time_ns);
  /// Why a file that is there is of no use, or only of some; empty if there is no such file.
  const std::string& fault() const { return fault_; }

 private:
  void read(const CodePlace& place, const ProcessFolder& folder, const std::string& name,
            symbols::CodeFileReader& reader);

  symbols::CodeFileReader perf_map_{symbols::CodeFileReader::Format::perf_map};
  symbols::CodeFileReader jitdump_{symbols::CodeFileReader::Format::jitdump};
  std::string fault_;
  std::int64_t asked_ns_ = 0;
  /// How long the last request took.
  std::int64_t request_ns_ = 0;
};

}  // namespace joules::unwind
