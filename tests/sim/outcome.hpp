// A profile beside the truth.
#pragma once

#include <cmath>
#include <vector>

namespace sim {

struct FunctionOutcome {
  double true_joules = 0;
  double joules = 0;
  double cpu_seconds = 0;
  double margin_joules = 0;
  bool is_resolved = false;
};

struct Outcome {
  std::vector<FunctionOutcome> functions;
  /// Whatever else of the program was billed, such as its start.
  double outside_joules = 0;
  double program_margin_joules = NAN;

  double program_joules() const { return outside_joules + sum(&FunctionOutcome::joules); }
  double true_joules() const { return sum(&FunctionOutcome::true_joules); }
  /// The program's joules over the true ones.
  double billed() const { return program_joules() / true_joules(); }
  bool program_is_covered() const {
    return std::abs(program_joules() - true_joules()) <= program_margin_joules;
  }

  /// How far a function is from its true share of the program's joules.
  double error_joules(const FunctionOutcome& function) const {
    return std::abs(function.joules - function.true_joules * billed());
  }
  bool is_covered(const FunctionOutcome& function) const {
    return error_joules(function) <= function.margin_joules;
  }

  /// Half the sum of the differences between reported and true shares.
  double misplaced() const {
    double joules = outside_joules;
    for (const FunctionOutcome& function : functions) joules += error_joules(function);
    return joules / program_joules() / 2;
  }

  /// The same samples, with the functions' energy divided by their time.
  Outcome by_time() const {
    Outcome shares = *this;
    const double watts = sum(&FunctionOutcome::joules) / sum(&FunctionOutcome::cpu_seconds);
    for (FunctionOutcome& function : shares.functions) function.joules = watts * function.cpu_seconds;
    return shares;
  }

 private:
  double sum(double FunctionOutcome::* field) const {
    double total = 0;
    for (const FunctionOutcome& function : functions) total += function.*field;
    return total;
  }
};

}  // namespace sim
