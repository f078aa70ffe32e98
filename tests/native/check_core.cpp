// Checks the core without Python, for platforms that can only be cross-compiled and emulated.
// It fits x' = −0.5 y, y' = 0.5 x to a circle's snapshots, both ways, and compares the waves with the C
// library's.
#include <cmath>
#include <cstdio>

#include "optimize/stlsq.hpp"
#include "reduce/reduce.hpp"
#include "rows/pointwise.hpp"

namespace fs = fastsindy;

namespace {

constexpr fs::Index kRows = 20'003;
constexpr double kStep = 0.01;

// The terms x, y, x·y, sin(x) and exp(y), over the variables x, y and t.
fs::Program make_program() {
  return {
      3, {{fs::Op::kMultiply, 0, 1, 0}, {fs::Op::kSin, 0, 0, 0}, {fs::Op::kExp, 1, 1, 0}}, {0, 1, 3, 4, 5}};
}

double error_of_fit(const fs::Factor& factor, fs::Execution& execution) {
  const fs::Problem problem{{factor.r.data(), factor.r.rows(), factor.r.cols()},
                            {factor.residual.data(), factor.residual.size()},
                            {factor.error.data(), factor.error.size()},
                            {}};
  const fs::StlsqSettings settings{{fs::Matrix::Constant(1, 1, 0.05)}, false, {}, 10, false};
  fs::Matrix expected = fs::Matrix::Zero(5, 2);
  expected(1, 0) = -0.5;
  expected(0, 1) = 0.5;
  return (fs::stlsq(problem, settings, execution).coefficients - expected).norm();
}

double error_of_terms(const fs::Rows& rows, const fs::Matrix& x) {
  constexpr fs::Index kCount = 1001;
  const auto reader = rows.reader(kCount);
  const auto columns = reader->read(0, kCount);
  double error = 0;
  for (fs::Index i = 0; i < kCount; ++i) {
    error += std::abs(columns[3][i] - std::sin(x(0, i))) + std::abs(columns[4][i] / std::exp(x(1, i)) - 1);
  }
  return error / kCount;
}

}  // namespace

int main() {
  fs::Matrix x(2, kRows);
  for (fs::Index i = 0; i < kRows; ++i) {
    const double angle = 0.5 * kStep * static_cast<double>(i);
    x.col(i) << 3 * std::cos(angle), 3 * std::sin(angle);
  }
  fs::Segment segment;
  segment.x = {reinterpret_cast<const char*>(x.data()), kRows, 2, 2 * sizeof(double), sizeof(double), false};
  segment.step = kStep;
  segment.end = segment.length = kRows;
  const fs::Program program = make_program();
  const fs::PointwiseRows rows(program, {segment}, 1, {3, 6});

  fs::Execution execution(2);
  const fs::MomentPlan plan(&program, rows.terms(), rows.targets(), execution);
  const double terms = error_of_terms(rows, x);
  const double safe = error_of_fit(fs::reduce_by_reflections(rows, 1, execution)[0], execution);
  const double fast = error_of_fit(fs::reduce_by_moments(rows, plan, execution).value(), execution);
  std::printf("errors: terms %.1e, by reflections %.1e, by moments %.1e\n", terms, safe, fast);
  return terms < 1e-15 && safe < 1e-11 && fast < 1e-11 ? 0 : 1;
}
