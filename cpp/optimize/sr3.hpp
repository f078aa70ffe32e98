// Sparse relaxed regularized regression (Zheng, Askham, Brunton, Kutz and Aravkin, 2019): the u that makes
// ½‖y − Θw‖² + λ R(u) + ‖w − u‖²/2ν least, by turns in w and u.
#pragma once

#include "optimize/problem.hpp"

namespace fastsindy {

struct Sr3Settings {
  int power;               // R(u) = Σ|u|^power, for 0, 1 or 2
  PerCoefficient weights;  // λ
  double relaxation;       // ν
  bool normalized;         // whether w and u multiply terms of unit norm
  double tolerance;        // on the change in u, over ν
  Index most_rounds;
  bool unbias;
};

Solution sr3(const Problem& problem, const Sr3Settings& settings, Execution& execution);

}  // namespace fastsindy
