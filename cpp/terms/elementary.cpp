#include "terms/elementary.hpp"

#include <cmath>

#include "terms/pack_math.hpp"

namespace fastsindy {
namespace {

constexpr double kHuge = 1e150;  // whose square is finite
constexpr double kLargestExponent = 700;
constexpr double kBelowOne = 1 - 0x1p-53;

// The rare second pass: the C library takes each argument outside [low, high], NaN included.
void redo_outside(const double* x, Index rows, double* out, double low, double high,
                  double (*exact)(double)) {
  for (Index i = 0; i < rows; ++i) {
    if (!(low <= x[i] && x[i] <= high)) out[i] = exact(x[i]);
  }
}

template <Pack (*Fast)(Pack)>
void fill_ranged(const double* x, Index rows, double* out, double low, double high, double (*exact)(double)) {
  Pack ordinary = math::less(Pack::all(0), Pack::all(1));
  fill_column(
      out, rows,
      [&](Pack a) {
        ordinary = math::both(ordinary, math::between(low, a, high));
        return Fast(a);
      },
      x);
  if (!math::every(ordinary)) redo_outside(x, rows, out, low, high, exact);
}

// `fast` gives NaN for the arguments that it leaves to `exact`.
template <class Fast>
void fill_binary(const double* x, const double* y, Index rows, double* out, Fast fast,
                 double (*exact)(double, double)) {
  fill_column(out, rows, fast, x, y);
  for (Index i = 0; i < rows; ++i) {
    if (std::isnan(out[i]) && !std::isnan(x[i]) && !std::isnan(y[i])) out[i] = exact(x[i], y[i]);
  }
}

Pack ordinary_pow(Pack x, Pack y) {
  const Pack ordinary = math::both(math::between(1e-36, x, 1e36), math::between(-8, y, 8));
  return math::select(ordinary, math::pow(x, y), Pack::all(NAN));
}

Pack ordinary_atan2(Pack y, Pack x) {
  const Pack ordinary = math::between(1 / kHuge, math::abs(x) + math::abs(y), kHuge);
  return math::select(ordinary, math::atan2(y, x), Pack::all(NAN));
}

// `first` where a ≤ b, `second` where b < a, and NaN where either is.
Pack by_order(Pack a, Pack b, Pack first, Pack second) {
  return math::select(math::at_most(a, b), first, math::select(math::less(b, a), second, a + b));
}

Pack sign_of(Pack a) {
  return math::select(math::less(Pack::all(0), math::abs(a)), math::with_sign_of(a, Pack::all(1)), a);
}

Pack sine_of(Pack angle) { return math::wave(angle).sin; }
Pack cosine_of(Pack angle) { return math::wave(angle).cos; }

}  // namespace

void fill_elementary(Op op, const double* x, const double* y, Index rows, double* out) {
  constexpr double kAngle = math::kLargestAngle;
  switch (op) {
    case Op::kMin:
      return fill_column(out, rows, [](Pack a, Pack b) { return by_order(a, b, a, b); }, x, y);
    case Op::kMax:
      return fill_column(out, rows, [](Pack a, Pack b) { return by_order(a, b, b, a); }, x, y);
    case Op::kPow:
      return fill_binary(x, y, rows, out, ordinary_pow, std::pow);
    case Op::kAtan2:
      return fill_binary(x, y, rows, out, ordinary_atan2, std::atan2);
    case Op::kAbs:
      return fill_column(out, rows, [](Pack a) { return math::abs(a); }, x);
    case Op::kSign:
      return fill_column(out, rows, [](Pack a) { return sign_of(a); }, x);
    case Op::kSqrt:
      return fill_column(out, rows, [](Pack a) { return math::sqrt(a); }, x);
    case Op::kSin:
      return fill_ranged<sine_of>(x, rows, out, -kAngle, kAngle, std::sin);
    case Op::kCos:
      return fill_ranged<cosine_of>(x, rows, out, -kAngle, kAngle, std::cos);
    case Op::kExp:
      return fill_ranged<math::exp>(x, rows, out, -kLargestExponent, kLargestExponent, std::exp);
    case Op::kExpm1:
      return fill_ranged<math::expm1>(x, rows, out, -kLargestExponent, kLargestExponent, std::expm1);
    case Op::kLog:
      return fill_ranged<math::log>(x, rows, out, 1 / kHuge, kHuge, std::log);
    case Op::kLog1p:
      return fill_ranged<math::log1p>(x, rows, out, -kBelowOne, kHuge, std::log1p);
    case Op::kTan:
      return fill_ranged<math::tan>(x, rows, out, -kAngle, kAngle, std::tan);
    case Op::kAsin:
      return fill_ranged<math::asin>(x, rows, out, -1, 1, std::asin);
    case Op::kAcos:
      return fill_ranged<math::acos>(x, rows, out, -1, 1, std::acos);
    case Op::kAtan:
      return fill_ranged<math::atan>(x, rows, out, -kHuge, kHuge, std::atan);
    case Op::kSinh:
      return fill_ranged<math::sinh>(x, rows, out, -kLargestExponent, kLargestExponent, std::sinh);
    case Op::kCosh:
      return fill_ranged<math::cosh>(x, rows, out, -kLargestExponent, kLargestExponent, std::cosh);
    case Op::kTanh:
      return fill_ranged<math::tanh>(x, rows, out, -kHuge, kHuge, std::tanh);
    case Op::kAsinh:
      return fill_ranged<math::asinh>(x, rows, out, -kHuge, kHuge, std::asinh);
    case Op::kAcosh:
      return fill_ranged<math::acosh>(x, rows, out, 1, kHuge, std::acosh);
    case Op::kAtanh:
      return fill_ranged<math::atanh>(x, rows, out, -kBelowOne, kBelowOne, std::atanh);
    default:
      return;
  }
}

void fill_sin_and_cos(const double* angles, Index rows, double* sines, double* cosines) {
  constexpr double kAngle = math::kLargestAngle;
  Pack ordinary = math::less(Pack::all(0), Pack::all(1));
  for (Index i = 0; i < rows; i += kLanes) {
    const Pack angle = Pack::load(angles + i);
    ordinary = math::both(ordinary, math::at_most(math::abs(angle), Pack::all(kAngle)));
    const math::Wave wave = math::wave(angle);
    wave.sin.store(sines + i);
    wave.cos.store(cosines + i);
  }
  if (math::every(ordinary)) return;
  redo_outside(angles, rows, sines, -kAngle, kAngle, std::sin);
  redo_outside(angles, rows, cosines, -kAngle, kAngle, std::cos);
}

}  // namespace fastsindy
