#include "symbols/code_map.hpp"

namespace joules::symbols {
namespace {

// About half a million functions.
constexpr std::size_t most_range_bytes = 128 << 20;
// Beyond this, entries take effect before their time.
constexpr std::size_t most_pending_bytes = 16 << 20;

std::size_t memory_of(const std::shared_ptr<const std::string>& name) {
  constexpr std::size_t bookkeeping_bytes = 160;
  return bookkeeping_bytes + (name ? name->size() : 0);
}

}  // namespace

void CodeMap::add(std::uint64_t begin, std::uint64_t size, std::string_view name, std::int64_t time_ns) {
  if (!name.empty())
    enqueue({time_ns, begin, 0, std::make_shared<const std::string>(name.substr(0, longest_name_bytes))},
            size);
}

void CodeMap::move(std::uint64_t from, std::uint64_t begin, std::uint64_t size, std::int64_t time_ns) {
  enqueue({time_ns, begin, 0, nullptr, from}, size);
}

void CodeMap::enqueue(Change change, std::uint64_t size) {
  change.end = change.begin + size;
  if (change.end <= change.begin) return;
  pending_bytes_ += memory_of(change.name);
  pending_.push_back(std::move(change));
  while (pending_bytes_ > most_pending_bytes) apply_oldest();
}

void CodeMap::advance(std::int64_t time_ns) {
  while (!pending_.empty() && pending_.front().time_ns <= time_ns) apply_oldest();
}

void CodeMap::apply_oldest() {
  Change change = std::move(pending_.front());
  pending_.pop_front();
  pending_bytes_ -= memory_of(change.name);
  if (const auto moved = ranges_.find(change.moved_from); !change.name && moved != ranges_.end()) {
    change.name = moved->second.name;
    clear_range(moved->first, moved->second.end);
  }
  // Even an entry for which there is no room ends the names that it replaces.
  clear_range(change.begin, change.end);
  if (change.name) insert(change.begin, {change.end, change.begin, std::move(change.name)});
}

void CodeMap::clear_range(std::uint64_t begin, std::uint64_t end) {
  auto next = ranges_.upper_bound(begin);
  if (next != ranges_.begin() && std::prev(next)->second.end > begin) --next;
  while (next != ranges_.end() && next->first < end) {
    const auto [old_begin, old] = *next;
    next = ranges_.erase(next);
    range_bytes_ -= memory_of(old.name);
    if (old_begin < begin) insert(old_begin, {begin, old.start, old.name});
    if (old.end > end) insert(end, old);
  }
}

void CodeMap::insert(std::uint64_t begin, Code code) {
  if (range_bytes_ + memory_of(code.name) > most_range_bytes) {
    has_overflowed_ = true;
    return;
  }
  range_bytes_ += memory_of(code.name);
  ranges_.emplace(begin, std::move(code));
}

const CodeMap::Code* CodeMap::find(std::uint64_t address) const {
  const auto after = ranges_.upper_bound(address);
  return after != ranges_.begin() && address < std::prev(after)->second.end ? &std::prev(after)->second
                                                                            : nullptr;
}

}  // namespace joules::symbols
