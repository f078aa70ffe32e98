// One SIMD register of doubles, as wide as this variant's instruction set, on Eigen's packet layer.
#pragma once

#include "support/types.hpp"

#if defined(__GNUC__)
#define FASTSINDY_UNROLL _Pragma("GCC unroll 32")
#else
#define FASTSINDY_UNROLL
#endif

namespace fastsindy {

namespace packets = Eigen::internal;

inline constexpr Index kLanes = packets::packet_traits<double>::size;
#if defined(EIGEN_VECTORIZE_AVX512) || EIGEN_ARCH_ARM64
inline constexpr int kRegisters = 32;
#else
inline constexpr int kRegisters = 16;
#endif

struct Pack {
  using Native = packets::packet_traits<double>::type;
  Native value;

  static EIGEN_ALWAYS_INLINE Pack all(double x) { return {packets::pset1<Native>(x)}; }
  // Addresses need no alignment, though aligned ones are faster.
  static EIGEN_ALWAYS_INLINE Pack load(const double* from) { return {packets::ploadu<Native>(from)}; }
  EIGEN_ALWAYS_INLINE void store(double* to) const { packets::pstoreu(to, value); }
  EIGEN_ALWAYS_INLINE double sum() const { return packets::predux(value); }
};

EIGEN_ALWAYS_INLINE Pack operator+(Pack a, Pack b) { return {packets::padd(a.value, b.value)}; }
EIGEN_ALWAYS_INLINE Pack operator-(Pack a, Pack b) { return {packets::psub(a.value, b.value)}; }
EIGEN_ALWAYS_INLINE Pack operator*(Pack a, Pack b) { return {packets::pmul(a.value, b.value)}; }
EIGEN_ALWAYS_INLINE Pack operator/(Pack a, Pack b) { return {packets::pdiv(a.value, b.value)}; }
EIGEN_ALWAYS_INLINE Pack operator-(Pack a) { return {packets::pnegate(a.value)}; }

// a·b + c, fused where the instruction set can.
EIGEN_ALWAYS_INLINE Pack multiply_add(Pack a, Pack b, Pack c) {
  return {packets::pmadd(a.value, b.value, c.value)};
}

// Transposes the kLanes × kLanes matrix whose rows are `rows`.
EIGEN_ALWAYS_INLINE void transpose(Pack* rows) {
  packets::PacketBlock<Pack::Native, kLanes> block;
  FASTSINDY_UNROLL
  for (Index i = 0; i < kLanes; ++i) block.packet[i] = rows[i].value;
  packets::ptranspose(block);
  FASTSINDY_UNROLL
  for (Index i = 0; i < kLanes; ++i) rows[i].value = block.packet[i];
}

}  // namespace fastsindy
