// A small search engine, for the demo and the manual's pictures: sim-search [BATCHES]
// Its work is real. Only its watts are planted: each step tells the simulated counter what it draws.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <map>
#include <numeric>
#include <random>
#include <sstream>
#include <vector>

#include "sim/workload.hpp"

namespace {

const sim::Workload workload;

// Adds power to the simulated machine for the CPU time of a scope.
class Draws {
 public:
  explicit Draws(double watts) : watts_(watts) {}
  Draws(const Draws&) = delete;
  Draws& operator=(const Draws&) = delete;
  ~Draws() { workload.declare(watts_, cpu_ns() - start_ns_); }

 private:
  static std::int64_t cpu_ns() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  }

  double watts_;
  std::int64_t start_ns_ = cpu_ns();
};

std::string random_text(std::mt19937& random) {
  std::string text;
  for (int word = 0; word < 1500; ++word)
    text += "w" + std::to_string(random() % (1 + random() % 4000)) + " ";
  return text;
}

}  // namespace

namespace search {

using Vector = std::vector<float>;
using WordCounts = std::map<std::string, int>;

[[gnu::noinline]] float dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F);
}

[[gnu::noinline]] WordCounts parse(const std::string& text) {
  const Draws draws(8);
  std::istringstream words(text);
  WordCounts counts;
  for (std::string word; words >> word;) ++counts[word];
  return counts;
}

[[gnu::noinline]] Vector embed(const WordCounts& counts) {
  const Draws draws(20);
  Vector vector(512);
  for (const auto& [word, count] : counts) {
    std::minstd_rand places(std::hash<std::string>()(word));
    for (int i = 0; i < 8; ++i) vector[places() % vector.size()] += std::log1p(static_cast<float>(count + i));
  }
  return vector;
}

[[gnu::noinline]] bool is_duplicate(const Vector& document, const std::vector<Vector>& index) {
  const Draws draws(14);
  const float square = dot(document, document);
  std::size_t twins = 0;
  for (const Vector& other : index) twins += std::abs(dot(document, other) - square) < 1e-7F * square ? 1 : 0;
  return twins > 1;
}

[[gnu::noinline]] std::size_t rank(const Vector& query, const std::vector<Vector>& index) {
  const Draws draws(45);
  std::vector<std::pair<float, std::size_t>> scores(index.size());
  for (std::size_t i = 0; i < index.size(); ++i) scores[i] = {dot(query, index[i]), i};
  std::sort(scores.rbegin(), scores.rend());
  return scores.front().second;
}

}  // namespace search

int main(int argc, char** argv) {
  std::mt19937 random(1);
  std::vector<std::string> texts(300);
  for (std::string& text : texts) text = random_text(random);
  std::size_t checksum = 0;
  for (int batch = argc > 1 ? std::atoi(argv[1]) : 24; batch > 0; --batch) {
    std::vector<search::WordCounts> documents;
    std::vector<search::Vector> index;
    documents.reserve(texts.size());
    index.reserve(texts.size());
    for (const std::string& text : texts) documents.push_back(search::parse(text));
    for (const search::WordCounts& counts : documents) index.push_back(search::embed(counts));
    for (int check = 0; check < 400; ++check) checksum += search::is_duplicate(index[random() % 300], index);
    for (int query = 0; query < 600; ++query) checksum += search::rank(index[random() % 300], index);
  }
  return checksum == 0 ? 1 : 0;
}
