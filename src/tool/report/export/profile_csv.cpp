#include "report/export/profile_csv.hpp"

#include <algorithm>

#include "report/export/fold.hpp"
#include "text/csv.hpp"
#include "text/number.hpp"
#include "text/strings.hpp"

namespace joules::report {
namespace {

constexpr int value_digits = 9;
constexpr std::size_t piece_bytes = 32 << 10;

// The numbers of the entries that have a cost, the largest first.
std::vector<std::uint32_t> rank(const std::vector<profile::Cost>& costs) {
  std::vector<std::uint32_t> order;
  for (std::uint32_t index = 0; index < costs.size(); ++index) {
    if (costs[index].cpu_seconds > 0 || costs[index].joules > 0) order.push_back(index);
  }
  std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::fmax(costs[a].joules, 0) > std::fmax(costs[b].joules, 0);
  });
  return order;
}

}  // namespace

std::string ProfileCsv::methods(profile::View& view, std::span<const profile::SiteCost> costs, double seconds,
                                std::size_t max_bytes) {
  std::vector<profile::Cost> by_function(calls_.functions().size());
  for (const auto& [site, cost] : costs) {
    if (const auto function = view.function_of_site(site)) by_function[*function] += cost;
  }
  const auto row_of = [&](const std::string& name, double joules) {
    return text::csv_row({text::csv_text(name), text::significant(joules / seconds, value_digits)});
  };
  std::string out;
  std::optional<double> rest_joules;
  for (const std::uint32_t function : rank(by_function)) {
    const double joules = by_function[function].joules;
    const std::string row = rest_joules ? "" : row_of(calls_.label_of(function), joules);
    if (rest_joules || out.size() + row.size() + 2 * row_frame_bytes > max_bytes) {
      rest_joules = rest_joules.value_or(0) + joules;
    } else {
      out += row;
    }
  }
  has_folded_ |= rest_joules.has_value();
  return rest_joules ? out + row_of(rest_name, *rest_joules) : out;
}

const ProfileCsv::FrameText& ProfileCsv::text_of(std::uint32_t function) {
  static const FrameText rest{rest_name};
  if (function == rest_function) return rest;
  while (frames_.size() <= function) {
    std::string name;
    for (const char c : calls_.label_of(static_cast<std::uint32_t>(frames_.size())))
      name += c == ';' ? std::string_view("\\x3b") : std::string_view(&c, 1);
    const std::string field = text::csv_text(name);
    const bool is_quoted = field.starts_with('"');
    frames_.push_back({is_quoted ? field.substr(1, field.size() - 2) : field, is_quoted});
  }
  return frames_[function];
}

void ProfileCsv::call_tree(const profile::CallTree& whole, double seconds, std::size_t max_bytes,
                           const std::function<void(std::string_view)>& write) {
  const auto folded =
      fold(whole, [&](std::uint32_t function) { return text_of(function).escaped.size(); }, max_bytes);
  has_folded_ |= folded.has_value();
  const profile::CallTree& tree = folded ? *folded : whole;
  std::string piece;
  std::vector<std::uint32_t> leaf_first;
  for (const std::uint32_t leaf : rank(tree.self)) {
    if (leaf == profile::Trie::root) continue;
    bool needs_quotes = false;
    for (std::uint32_t node = leaf; node != profile::Trie::root; node = tree.nodes.parent(node)) {
      needs_quotes |= text_of(leaf_first.emplace_back(tree.nodes.key(node))).needs_quotes;
    }
    if (needs_quotes) piece += '"';
    for (; !leaf_first.empty(); leaf_first.pop_back())
      piece.append(text_of(leaf_first.back()).escaped).push_back(';');
    piece.pop_back();
    piece.append(needs_quotes ? "\"," : ",")
        .append(text::significant(tree.self[leaf].joules / seconds, value_digits))
        .push_back('\n');
    if (piece.size() < piece_bytes) continue;
    write(piece);
    piece.clear();
  }
  write(piece);
}

std::string safe_file_name(std::string_view name) {
  constexpr std::size_t max_name_bytes = 120;
  std::string safe;
  std::uint64_t hash = 0xCBF29CE484222325U;  // FNV-1a
  for (const char c : name) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
    if (safe.size() < max_name_bytes) safe += text::is_letter_or_digit(c) ? c : '_';
  }
  return safe + "-" + text::hexadecimal(hash);
}

}  // namespace joules::report
