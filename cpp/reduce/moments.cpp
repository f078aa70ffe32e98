#include "reduce/moments.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "reduce/products.hpp"

namespace fastsindy {
namespace {

constexpr Index kChainLength = 32;  // products added one after another in a register
constexpr Index kRecentBlocks = 16;

// Adds a tile's products to `sums`, and returns where the next tile's begin.
template <bool LaneWise, int Left, int Right>
double* add_tile(const Tile& tile, double* const* columns, Index rows, double* sums) {
  const double* left[Left];
  const double* right[Right];
  FASTSINDY_UNROLL
  for (int a = 0; a < Left; ++a) left[a] = columns[tile.left[a]];
  FASTSINDY_UNROLL
  for (int b = 0; b < Right; ++b) right[b] = columns[tile.right[b]];
  constexpr Index kPacks = LaneWise ? Index{Left} * Right : ceil_div(Index{Left} * Right, kLanes);
  Pack products[kPacks];
  if constexpr (LaneWise) {
    lane_products<Left, Right>(left, right, rows, products);
  } else {
    packed_products<Left, Right>(left, right, rows, products);
  }
  FASTSINDY_UNROLL
  for (Index k = 0; k < kPacks; ++k) (Pack::load(sums + k * kLanes) + products[k]).store(sums + k * kLanes);
  return sums + kPacks * kLanes;
}

template <bool LaneWise, int... Shape>
constexpr auto tile_kernels(std::integer_sequence<int, Shape...> /*shapes*/) {
  return std::array{&add_tile<LaneWise, Shape / kTileRight + 1, Shape % kTileRight + 1>...};
}

}  // namespace

Moments::Moments(const MomentPlan& plan)
    : plan_(plan), recent_(Vector::Zero(plan.sums * (plan.lane_wise ? kLanes : 1))), total_(recent_) {}

Index Moments::block_rows() { return kChainLength * kLanes; }

// The worst case of the short chains is several times this, but needs every rounding to fall the same way.
// Sums of one repeated value, which come closest, stay below half of it.
double Moments::relative_error(const MomentPlan& plan) {
  const double roundings =
      10 + static_cast<double>(plan.degree) + std::sqrt(static_cast<double>(plan.terms)) / 4;
  return roundings * std::numeric_limits<double>::epsilon();
}

void Moments::add(std::span<double* const> columns, Index rows, Lookahead& lookahead) {
  constexpr auto kShapes = std::make_integer_sequence<int, kTileLeft * kTileRight>();
  static constexpr std::array kKernels{tile_kernels<false>(kShapes), tile_kernels<true>(kShapes)};
  const auto& kernels = kKernels[plan_.lane_wise ? 1 : 0];
  double* sums = recent_.data();
  const Index lines_per_tile = ceil_div(lookahead.lines(), std::ssize(plan_.tiles));
  for (const Tile& tile : plan_.tiles) {
    lookahead.fetch(lines_per_tile);
    sums =
        kernels[(tile.left_count - 1) * kTileRight + tile.right_count - 1](tile, columns.data(), rows, sums);
  }
  if (++blocks_ % kRecentBlocks != 0) return;
  for (Index k = 0; k < total_.size(); k += kLanes) {  // Kahan's compensated sum
    const Pack before = Pack::load(&total_[k]);
    const Pack recent = Pack::load(&recent_[k]);
    const Pack after = before + recent;
    after.store(&total_[k]);
    (recent - (after - before)).store(&recent_[k]);
  }
}

Vector Moments::sums() const {
  Vector sums = total_ + recent_;
  if (!plan_.lane_wise) return sums;
  return Eigen::Map<const Eigen::Matrix<double, kLanes, Eigen::Dynamic>>(sums.data(), kLanes, plan_.sums)
      .colwise()
      .sum();
}

}  // namespace fastsindy
