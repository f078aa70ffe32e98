// Elementary functions of a Pack, good to a few units in the last place for ordinary arguments.
// elementary.cpp states the range of each, and gives other arguments to the C library.
#pragma once

#include <numbers>

#include "terms/pack_tools.hpp"

namespace fastsindy::math {

// π/2 as a sum of parts, whose multiples can be taken off an angle without losing its last digits.
#ifdef EIGEN_VECTORIZE_FMA
inline constexpr std::array kQuarterTurn = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
                                            -0x1.f1976b7ed8fbcp-110};
inline constexpr double kLargestAngle = 1e13;
#else
// Parts of 30 bits, so that their products with up to 2^23 turns are exact.
inline constexpr std::array kQuarterTurn = {0x1.921fb54800000p+0, -0x1.de973dc800000p-31,
                                            -0x1.9d9cceb800000p-62, -0x1.1fc8f8cbb5bf7p-93};
inline constexpr double kLargestAngle = 1e7;
#endif

struct Wave {
  Pack sin;
  Pack cos;
};

EIGEN_ALWAYS_INLINE Wave wave(Pack angle) {
  const Pack turns = rounded_product(angle, all(2 / std::numbers::pi));
  Pack rest = angle;
  FASTSINDY_UNROLL
  for (const double part : kQuarterTurn) rest = multiply_add(turns, all(-part), rest);
  constexpr auto kSin = taylor_series<7>(3, 2, -1);
  constexpr auto kCos = taylor_series<9>(0, 2, -1);
  const Pack square = rest * rest;
  const Pack sin = rest - rest * square * polynomial(square, kSin);
  const Pack cos = polynomial(square, kCos);
  // The quadrant q is in [-2, 2], where cos(q π/2) = 1 - |q| and sin(q π/2) = q (2 - |q|).
  const Pack quadrant = multiply_add(rounded_product(turns, all(0.25)), all(-4), turns);
  const Pack turn_cos = all(1) - abs(quadrant);
  const Pack turn_sin = multiply_add(quadrant, turn_cos, quadrant);
  return {multiply_add(sin, turn_cos, cos * turn_sin), cos * turn_cos - sin * turn_sin};
}

EIGEN_ALWAYS_INLINE Pack sqrt(Pack x) {
#ifdef EIGEN_VECTORIZE_AVX512
  return {_mm512_sqrt_pd(x.value)};  // Eigen's is an approximation here
#else
  return {packets::psqrt(x.value)};
#endif
}

inline Pack exp(Pack x) { return {packets::pexp(x.value)}; }
inline Pack log(Pack x) { return {packets::plog(x.value)}; }

inline Pack expm1(Pack x) {
  constexpr auto kSeries = taylor_series<16>(1, 1, 1);
  return select(less(abs(x), all(0.7)), x * polynomial(x, kSeries), exp(x) - all(1));
}

inline Pack log1p(Pack x) {
  const Pack rounded = all(1) + x;
  return log(rounded) + (x - (rounded - all(1))) / rounded;
}

// With x = m 2^e and m near 1, x^y = 2^(y e) exp(y log m). Only y e is large, and it is formed exactly.
inline Pack pow(Pack x, Pack y) {
  Pack exponent{};
  Pack mantissa{packets::pfrexp(x.value, exponent.value)};
  const Pack doubled = both(less(mantissa, all(std::numbers::sqrt2 / 2)), all(1));
  mantissa = multiply_add(mantissa, doubled, mantissa);
  exponent = exponent - doubled;
  const Pack y_high = rounded_product(y, all(0x1p30)) * all(0x1p-30);
  const Pack whole = rounded_product(y_high, exponent);
  const Pack fraction = (y_high * exponent - whole) + (y - y_high) * exponent;
  const Pack rest = exp(multiply_add(fraction, all(std::numbers::ln2), y * log(mantissa)));
  return {packets::pldexp(rest.value, whole.value)};
}

inline Pack atan2(Pack y, Pack x) {
  constexpr double kPi = std::numbers::pi;
  constexpr auto kSeries = [] {
    std::array<double, 20> series{};
    for (int n = 1; double& coefficient : series) {
      coefficient = (n % 4 == 1 ? 1.0 : -1.0) / n;
      n += 2;
    }
    return series;
  }();
  // Reflect into the first octant, and turn back by π/4 where the angle is above π/8.
  const Pack steep = less(abs(x), abs(y));
  const Pack small = select(steep, abs(x), abs(y));
  const Pack large = select(steep, abs(y), abs(x));
  const Pack turned = less(large * all(std::numbers::sqrt2 - 1), small);
  const Pack slope = (small - both(turned, large)) / (large + both(turned, small));
  Pack angle = multiply_add(slope, polynomial(slope * slope, kSeries), both(turned, all(kPi / 4)));
  angle = select(steep, all(kPi / 2) - angle, angle);
  return with_sign_of(y, select(less(x, all(0)), all(kPi) - angle, angle));
}

inline Pack tan(Pack x) {
  const Wave parts = wave(x);
  return parts.sin / parts.cos;
}
inline Pack asin(Pack x) { return atan2(x, sqrt((all(1) - x) * (all(1) + x))); }
inline Pack acos(Pack x) { return atan2(sqrt((all(1) - x) * (all(1) + x)), x); }
inline Pack atan(Pack x) { return atan2(x, all(1)); }

inline Pack sinh(Pack x) {
  const Pack e = expm1(abs(x));
  return with_sign_of(x, all(0.5) * (e + e / (e + all(1))));
}
inline Pack cosh(Pack x) {
  const Pack e = exp(abs(x));
  return all(0.5) * e + all(0.5) / e;
}
inline Pack tanh(Pack x) {
  const Pack saturated = all(20);
  const Pack e = expm1(all(2) * select(less(abs(x), saturated), abs(x), saturated));
  return with_sign_of(x, e / (e + all(2)));
}
inline Pack asinh(Pack x) {
  return with_sign_of(x, log1p(abs(x) + x * x / (all(1) + sqrt(multiply_add(x, x, all(1))))));
}
inline Pack acosh(Pack x) { return log1p((x - all(1)) + sqrt((x - all(1)) * (x + all(1)))); }
inline Pack atanh(Pack x) { return with_sign_of(x, all(0.5) * log1p(all(2) * abs(x) / (all(1) - abs(x)))); }

}  // namespace fastsindy::math
