// The sources of programs whose profiles are large.
#pragma once

#include <string>

namespace sim {

/// C++: evaluates random expressions for as many seconds as its argument says. Few samples share a stack.
inline constexpr const char* recursive_evaluator = R"(
#include <stdlib.h>
#include <time.h>
namespace calculator::syntax {
struct Environment { unsigned long state = 1; };
double evaluate(Environment& scope, int depth);
template <int Operator>
[[gnu::noinline]] double evaluate_binary_expression(Environment& scope, int depth) {
  return evaluate(scope, depth - 1) * Operator + evaluate(scope, depth > 6 ? 0 : depth - 1);
}
[[gnu::noinline]] double evaluate(Environment& scope, int depth) {
  scope.state = scope.state * 6364136223846793005UL + 1442695040888963407UL;
  if (depth == 0) return scope.state >> 60;
  switch (scope.state >> 62) {
    case 0: return 1 + evaluate_binary_expression<2>(scope, depth);
    case 1: return 2 + evaluate_binary_expression<3>(scope, depth);
    case 2: return 3 + evaluate_binary_expression<5>(scope, depth);
    default: return 4 + evaluate_binary_expression<7>(scope, depth);
  }
}
}
int main(int, char** argv) {
  calculator::syntax::Environment scope;
  double sum = 0;
  while (clock() < atof(argv[1]) * CLOCKS_PER_SEC) {
    for (int round = 0; round < 100; ++round) sum += calculator::syntax::evaluate(scope, 150);
  }
  return sum > 0 ? 0 : 1;
}
)";

/// C++: keeps a compiler busy for seconds.
inline constexpr const char* heavy_to_compile =
    "#include <regex>\nbool find(const char* a, const char* b) { "
    "return std::regex_search(a, std::regex(b)); }\n";

/// C: calls so many functions in turn, for as many seconds as its argument says.
inline std::string many_functions(int count) {
  std::string source = "#include <stdlib.h>\n#include <time.h>\n";
  std::string calls;
  for (int index = 0; index < count; ++index) {
    const std::string name = "one_of_many_functions_" + std::to_string(index);
    source += "void " + name + "(void) { for (volatile int i = 0; i < 5000; ++i) {} }\n";
    calls += name + ",";
  }
  return source + "void (*all[])(void) = {" + calls + R"(};
int main(int argc, char** argv) {
  while (clock() < atof(argv[1]) * CLOCKS_PER_SEC) {
    for (int i = 0; i < 100; ++i) all[rand() % (sizeof all / sizeof *all)]();
  }
})";
}

}  // namespace sim
