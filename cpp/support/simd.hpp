// One SIMD register of doubles, as wide as this variant's instruction set, on Eigen's packet layer.
#pragma once

#include "support/types.hpp"

#if defined(__GNUC__)
#define FASTSINDY_UNROLL _Pragma("GCC unroll 32")
#define FASTSINDY_INLINE_LAMBDA __attribute__((always_inline))
#else
#define FASTSINDY_UNROLL
#define FASTSINDY_INLINE_LAMBDA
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

// Keeps a loaded value in a register. GCC otherwise loads it again for every multiply-add that uses it.
EIGEN_ALWAYS_INLINE Pack in_register(Pack x) {
#if defined(__GNUC__) && defined(EIGEN_VECTORIZE_FMA) && EIGEN_ARCH_x86_64
  asm("" : "+v"(x.value));
#endif
  return x;
}

// Of the kLanes × kLanes matrix that has these rows.
EIGEN_ALWAYS_INLINE void transpose(const Pack* rows, Pack* columns) {
  packets::PacketBlock<Pack::Native, kLanes> block;
  FASTSINDY_UNROLL
  for (Index i = 0; i < kLanes; ++i) block.packet[i] = rows[i].value;
  packets::ptranspose(block);
  FASTSINDY_UNROLL
  for (Index i = 0; i < kLanes; ++i) columns[i].value = block.packet[i];
}

// The pack whose lane i is packs[i].sum(), for kLanes packs.
EIGEN_ALWAYS_INLINE Pack lane_sums(const Pack* packs) {
#ifdef EIGEN_VECTORIZE_AVX512
  // Adding as it transposes takes a third of the shuffles of Eigen's 8 × 8 transpose.
  const auto pairs = [&](int i) {
    return _mm512_add_pd(_mm512_unpacklo_pd(packs[i].value, packs[i + 1].value),
                         _mm512_unpackhi_pd(packs[i].value, packs[i + 1].value));
  };
  const auto halves = [](__m512d a, __m512d b) {
    return _mm512_add_pd(_mm512_shuffle_f64x2(a, b, 0x88), _mm512_shuffle_f64x2(a, b, 0xdd));
  };
  return {halves(halves(pairs(0), pairs(2)), halves(pairs(4), pairs(6)))};
#else
  Pack lanes[kLanes];
  transpose(packs, lanes);
  Pack total = lanes[0];
  FASTSINDY_UNROLL
  for (Index i = 1; i < kLanes; ++i) total = total + lanes[i];
  return total;
#endif
}

}  // namespace fastsindy
