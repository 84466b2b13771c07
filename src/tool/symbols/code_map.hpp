#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace joules::symbols {

/// Which name each range of a process's generated code has, as time goes by. A runtime reuses the addresses
/// of code that it has freed, so the later of two entries holds.
class CodeMap {
 public:
  static constexpr std::size_t longest_name_bytes = 4096;

  struct Code {
    std::uint64_t end = 0;
    /// Where the code began before later code took a part of it.
    std::uint64_t start = 0;
    std::shared_ptr<const std::string> name;
  };

  /// It takes effect once advance() has reached its time, on the monotonic clock, and after all earlier
  /// calls.
  void add(std::uint64_t begin, std::uint64_t size, std::string_view name, std::int64_t time_ns);
  /// The code that begins at `from` keeps its name.
  void move(std::uint64_t from, std::uint64_t begin, std::uint64_t size, std::int64_t time_ns);
  void advance(std::int64_t time_ns);
  /// Null if no entry holds the address. Valid until the next change.
  const Code* find(std::uint64_t address) const;
  /// Whether entries had to go without their names, to bound the memory.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  struct Change {
    std::int64_t time_ns;
    std::uint64_t begin;
    std::uint64_t end;
    /// Null for a move.
    std::shared_ptr<const std::string> name;
    std::uint64_t moved_from = 0;
  };

  void enqueue(Change change, std::uint64_t size);
  void apply_oldest();
  void clear_range(std::uint64_t begin, std::uint64_t end);
  void insert(std::uint64_t begin, Code code);

  std::deque<Change> pending_;
  std::map<std::uint64_t, Code> ranges_;
  std::size_t pending_bytes_ = 0;
  std::size_t range_bytes_ = 0;
  bool has_overflowed_ = false;
};

}  // namespace joules::symbols
