// Which inner products of [Θ | Y] are distinct, and how to sum them in register tiles.
#pragma once

#include <array>
#include <vector>

#include "support/parallel.hpp"
#include "support/simd.hpp"
#include "terms/program.hpp"

namespace fastsindy {

inline constexpr int kTileLeft = kRegisters == 32 ? 4 : 3;
inline constexpr int kTileRight = kRegisters == 32 ? 6 : 4;

// All the products of a few columns with a few others.
struct Tile {
  int left_count = 0;
  int right_count = 0;
  std::array<int, kTileLeft> left{};
  std::array<int, kTileRight> right{};
};

// Immutable, and worth keeping between fits. It depends on the terms, not on the data.
struct MomentPlan {
  // `program`, unless null, says that each row holds these terms at one point, up to a weight. Then x²·y and
  // x·xy are one sum.
  MomentPlan(const Program* program, Index terms, Index targets, Execution& execution);

  Index terms;
  Index targets;
  Index degree = 1;  // the most factors in a term
  std::vector<Tile> tiles;
  // A small plan keeps every sum as a pack, and adds its lanes at the end. A large one would not fit the
  // cache that way, and adds them after each block.
  bool lane_wise;
  Index products = 0;  // multiply-adds for each row
  Index sums = 0;  // the tiles' sums one after another, each tile's padded to whole packs unless lane_wise
  // The position among the sums of column i times column j, for i ≤ j, where i is a term or i == j.
  Eigen::MatrixXi position;
};

}  // namespace fastsindy
