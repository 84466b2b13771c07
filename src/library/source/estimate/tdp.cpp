#include "source/estimate/tdp.hpp"

#include <algorithm>
#include <string>

#include "text/strings.hpp"

namespace joules::source {
namespace {

// Each word of `words` must match a word of the name, in order.
// In a word, # is a digit, ? is any character and a final * is any rest.
struct Rule {
  std::string_view words;
  double watts;
  int threads;
  bool is_mobile = false;
};

constexpr bool mobile = true;

// Typical figures for each family, from Intel's and AMD's product lists. The first match wins.
constexpr Rule rules[] = {
    {"epyc 4*", 105, 24},
    {"epyc 8*", 150, 64},
    {"epyc 7??1*", 170, 64},
    {"epyc 7??2*", 200, 96},
    {"epyc 7*", 225, 96},
    {"epyc 9*", 320, 128},
    {"epyc", 240, 128},
    {"threadripper 1*", 180, 32},
    {"threadripper 2*", 215, 48},
    {"threadripper 7*", 350, 64},
    {"threadripper 9*", 350, 64},
    {"threadripper", 280, 64},
    {"opteron", 95, 8},
    {"ryzen ai max*", 55, 32, mobile},
    {"ryzen ai", 28, 20, mobile},
    {"ryzen ####hs", 35, 16, mobile},
    {"ryzen ####hx*", 55, 24, mobile},
    {"ryzen 9 ####x*", 120, 32},
    {"ryzen 7 ####x*", 105, 16},
    {"ryzen ####x*", 80, 12},
    {"ryzen ####ge", 35, 8},
    {"ryzen ####c", 15, 8, mobile},
    {"platinum #1*", 165, 48},
    {"platinum #2*", 205, 56},
    {"platinum #3*", 250, 64},
    {"platinum", 330, 96},
    {"gold #1*", 135, 32},
    {"gold #2*", 150, 36},
    {"gold #3*", 175, 48},
    {"gold", 205, 52},
    {"silver #1*", 85, 20},
    {"silver #2*", 85, 20},
    {"silver", 135, 24},
    {"bronze", 85, 8},
    {"xeon 63##p", 72, 12},
    {"xeon 65##p", 190, 48},
    {"xeon 69##*", 500, 192},
    {"xeon 67##*", 270, 96},
    {"xeon e3", 72, 8},
    {"xeon e5", 105, 20},
    {"xeon e7", 130, 24},
    {"xeon e", 71, 12},
    {"xeon d", 62, 16},
    {"xeon w 1*", 80, 16},
    {"xeon w 2*", 140, 16},
    {"xeon w*", 220, 48},
    {"xeon", 150, 48},
    {"core i? ####k*", 95, 8},
    {"atom", 12, 4},
    {"n###", 6, 4},
    {"n####", 6, 4},
    {"j####", 10, 4},
    {"neoverse*", 150, 64},
    // Apple and Qualcomm publish no TDP: these are rough figures for all CPU cores at work.
    {"apple m# ultra", 75, 24},
    {"apple m# max", 45, 14},
    {"apple m# pro", 35, 12},
    {"apple m#", 20, 8},
    {"snapdragon x*", 35, 12},
};

// The letters after a model number, such as the U of i5-10210U, say more than the brand before it.
constexpr Rule suffix_rules[] = {
    {"y", 7, 4, mobile},   {"u*", 15, 8, mobile},  {"g#*", 20, 8, mobile}, {"v", 17, 8, mobile},
    {"p", 28, 16, mobile}, {"hx", 55, 24, mobile}, {"h*", 45, 16, mobile}, {"q*", 45, 8, mobile},
    {"mq", 47, 8, mobile}, {"m", 35, 4, mobile},   {"t*", 35, 12},         {"k*", 125, 24},
    {"x*", 150, 20},
};

constexpr Rule brand_rules[] = {
    {"celeron", 25, 2}, {"pentium", 45, 4}, {"athlon", 45, 4}, {"core", 65, 12}, {"ryzen", 65, 12}};

bool matches_word(std::string_view pattern, std::string_view word) {
  if (pattern.ends_with('*')) {
    pattern.remove_suffix(1);
    word = word.substr(0, pattern.size());
  }
  return std::equal(pattern.begin(), pattern.end(), word.begin(), word.end(), [](char wanted, char c) {
    return wanted == '?' || (wanted == '#' ? text::is_digit(c) : wanted == c);
  });
}

bool matches_name(const Rule& rule, const std::vector<std::string_view>& name) {
  auto next = name.begin();
  for (const std::string_view pattern : text::words(rule.words)) {
    next = std::find_if(next, name.end(), [&](std::string_view word) { return matches_word(pattern, word); });
    if (next == name.end()) return false;
    ++next;
  }
  return true;
}

std::string_view model_suffix(const std::vector<std::string_view>& name) {
  for (const std::string_view word : name) {
    const std::size_t digits = word.find_first_not_of("0123456789");
    if (digits >= 3 && digits != std::string_view::npos) return word.substr(digits);
  }
  return {};
}

const Rule* find_rule(const std::vector<std::string_view>& name) {
  for (const Rule& rule : rules) {
    if (matches_name(rule, name)) return &rule;
  }
  for (const Rule& rule : suffix_rules) {
    if (matches_word(rule.words, model_suffix(name))) return &rule;
  }
  for (const Rule& rule : brand_rules) {
    if (matches_name(rule, name)) return &rule;
  }
  return nullptr;
}

}  // namespace

TdpGuess guess_tdp(std::string_view cpu_name, int visible_threads_per_socket, bool is_guest) {
  std::string plain = text::to_lower(cpu_name.substr(0, cpu_name.find('@')));
  std::replace_if(
      plain.begin(), plain.end(), [](char c) { return !text::is_digit(c) && (c < 'a' || c > 'z'); }, ' ');
  // "64-Core Processor" is not Intel's brand.
  if (const std::size_t at = plain.find("core processor"); at != std::string::npos) plain.resize(at);
  if (const Rule* rule = find_rule(text::words(plain)))
    return {rule->watts, rule->threads, true, rule->is_mobile};
  // A guest most likely runs on a server; on bare metal the thread count is the only clue.
  if (is_guest) return {200, 64, false};
  return {std::clamp(4.0 * visible_threads_per_socket, 10.0, 350.0), visible_threads_per_socket, false};
}

}  // namespace joules::source
