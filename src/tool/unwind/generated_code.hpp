#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "symbols/generated_name.hpp"
#include "unwind/point_table.hpp"
#include "unwind/process_code.hpp"

namespace joules::unwind {

/// Names the code that processes generate while they run. An address that their files do not name yet gets a
/// placeholder, since a JVM may write its map only when it ends.
class GeneratedCode {
 public:
  /// From now on, JVMs are asked for their maps.
  void ask_jvms() { asks_jvms_ = true; }
  /// Samples have come since the files were last read, so each is read again before its next use.
  void expect_news() { ++round_; }

  /// The code at an address at a time on the monotonic clock. It lives as long as this.
  const CodePoint& at(const std::shared_ptr<ProcessImage>& image, std::uint64_t address,
                      std::int64_t time_ns);
  /// The placeholders whose names have come since the last call. `is_last` spares no JVM.
  std::vector<symbols::LateName> take_late_names(std::int64_t time_ns, bool is_last);
  /// As of that call, what was wrong with the files of a process that lacks names; empty if nothing was.
  const std::string& fault() const { return fault_; }

 private:
  struct Entry {
    std::string file;
    symbols::Function function;
    CodePoint point;
    /// A trampoline's first and last instruction, at which it has no frame.
    CodePoint edge;
  };
  struct Process {
    ProcessCode code;
    std::uint64_t round = 0;
    std::map<std::uint64_t, const Entry*> placeholders;
    /// Samples have passed through it since the last look for late names.
    bool was_sampled = false;
  };

  Process& current(const std::shared_ptr<ProcessImage>& image);
  const CodePoint* find_named(const std::shared_ptr<ProcessImage>& image, std::uint64_t address,
                              std::int64_t time_ns);
  const Entry& named(const std::string& text, symbols::Language language);
  const Entry& add_entry(symbols::GeneratedName name, Role role, bool is_placeholder);

  std::map<std::shared_ptr<ProcessImage>, Process> processes_;
  std::deque<Entry> entries_;
  /// By the language of the process, and the text in its file.
  std::map<symbols::Language, std::unordered_map<std::string, const Entry*>> named_;
  /// For addresses past the limit on placeholders.
  std::map<symbols::Language, const Entry*> nameless_;
  std::size_t placeholder_count_ = 0;
  std::uint64_t round_ = 1;
  bool asks_jvms_ = false;
  std::string fault_;
};

}  // namespace joules::unwind
