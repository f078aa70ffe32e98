#include "terms/elementary.hpp"

#include <cmath>

namespace fastsindy {
namespace {

double scalar_function(Op op, double a, double b) {
  if (std::isnan(a) || (op < Op::kScale && std::isnan(b))) return a + b;
  switch (op) {
    case Op::kMin:
      return std::min(a, b);
    case Op::kMax:
      return std::max(a, b);
    case Op::kPow:
      return std::pow(a, b);
    case Op::kAtan2:
      return std::atan2(a, b);
    case Op::kAbs:
      return std::abs(a);
    case Op::kSqrt:
      return std::sqrt(a);
    case Op::kExp:
      return std::exp(a);
    case Op::kExpm1:
      return std::expm1(a);
    case Op::kLog:
      return std::log(a);
    case Op::kLog1p:
      return std::log1p(a);
    case Op::kSin:
      return std::sin(a);
    case Op::kCos:
      return std::cos(a);
    case Op::kTan:
      return std::tan(a);
    case Op::kAsin:
      return std::asin(a);
    case Op::kAcos:
      return std::acos(a);
    case Op::kAtan:
      return std::atan(a);
    case Op::kSinh:
      return std::sinh(a);
    case Op::kCosh:
      return std::cosh(a);
    case Op::kTanh:
      return std::tanh(a);
    case Op::kAsinh:
      return std::asinh(a);
    case Op::kAcosh:
      return std::acosh(a);
    case Op::kAtanh:
      return std::atanh(a);

    default:
      return (a > 0) - (a < 0);
  }
}

}  // namespace

void fill_elementary(Op op, const double* left, const double* right, Index rows, double* out) {
  for (Index i = 0; i < rows; ++i) out[i] = scalar_function(op, left[i], right[i]);
}

void fill_sin_and_cos(const double* angles, Index rows, double* sines, double* cosines) {
  fill_elementary(Op::kSin, angles, angles, rows, sines);
  fill_elementary(Op::kCos, angles, angles, rows, cosines);
}

}  // namespace fastsindy
