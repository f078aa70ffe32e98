#include "terms/factors.hpp"

#include <algorithm>

namespace fastsindy {

void multiply(const Factors& a, const Factors& b, Factors& product) {
  product.resize(a.size() + b.size());
  std::merge(a.begin(), a.end(), b.begin(), b.end(), product.begin());
}

std::vector<Factors> factors_of_terms(const Program& program) {
  constexpr std::size_t kMostFactors = 32;
  std::vector<Factors> of_slot;
  of_slot.reserve(program.slots());
  for (Index slot = 0; slot < program.slots(); ++slot) of_slot.emplace_back(1, static_cast<char32_t>(slot));
  Index slot = program.variables();
  for (const Instruction& step : program.code()) {
    if (step.op == Op::kConstant && step.constant == 1) {
      of_slot[slot].clear();
    } else if (step.op == Op::kMultiply &&
               of_slot[step.left].size() + of_slot[step.right].size() <= kMostFactors) {
      multiply(of_slot[step.left], of_slot[step.right], of_slot[slot]);
    }
    ++slot;
  }
  std::vector<Factors> of_term;
  for (const int output : program.outputs()) of_term.push_back(of_slot[output]);
  return of_term;
}

}  // namespace fastsindy
