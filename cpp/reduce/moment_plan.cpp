#include "reduce/moment_plan.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <span>
#include <string_view>
#include <unordered_map>

#include "terms/factors.hpp"

namespace fastsindy {
namespace {

using Columns = std::vector<int>;

constexpr Index kMostLaneWiseBytes = Index{128} * 1024;
constexpr Index kGroupsInCache = 12;

// Sets pair(i, j), for i ≤ j, to left + right·width for the two columns that stand for that product: sort its
// factors, and cut off the last `degree` of them. Equal products get the same pair, and in a polynomial
// library the pairs form one full rectangle for each variable.
void share_equal_products(const std::vector<Factors>& factors, Index degree, Eigen::MatrixXi& pair,
                          Execution& execution) {
  std::unordered_map<std::u32string_view, int> term_of;
  for (int k = 0; k < std::ssize(factors); ++k) term_of.emplace(factors[k], k);
  Factors product;
  for (Index j = 0; j < std::ssize(factors); ++j) {
    execution.checkpoint();
    for (Index i = 0; i <= j; ++i) {
      multiply(factors[i], factors[j], product);
      const std::size_t cut = std::max<Index>(std::ssize(product) - degree, 0);
      const auto right = term_of.find(std::u32string_view(product).substr(cut));
      if (right == term_of.end()) continue;
      const auto left = term_of.find(std::u32string_view(product).substr(0, cut));
      if (left == term_of.end()) continue;
      // A plain sum joins its term's rectangle, since one long row of them would wait for its loads.
      const auto [a, b] = cut == 0 ? std::pair(right, left) : std::pair(left, right);
      pair(i, j) = a->second + b->second * static_cast<int>(pair.rows());
    }
  }
}

// Appends tiles for all of lefts × rights, in nearly equal widths.
void add_tiles(const Columns& lefts, const Columns& rights, std::vector<Tile>& tiles) {
  const Index count = ceil_div(std::ssize(rights), kTileRight);
  for (Index k = 0; k < count; ++k) {
    const Index from = k * std::ssize(rights) / count;
    const Index to = (k + 1) * std::ssize(rights) / count;
    Tile& tile = tiles.emplace_back();
    tile.left_count = static_cast<int>(lefts.size());
    tile.right_count = static_cast<int>(to - from);
    std::copy(lefts.begin(), lefts.end(), tile.left.begin());
    std::copy(rights.begin() + from, rights.begin() + to, tile.right.begin());
  }
}

// Covers every column's partners. Columns with nearly the same partners share tiles.
std::vector<Tile> cover(const std::vector<Columns>& partners, Execution& execution) {
  Columns order(partners.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return partners[a].size() > partners[b].size(); });
  std::vector<Tile> tiles;
  Index band_start = 0;
  Index groups = 0;
  for (auto next = order.begin(); next != order.end();) {
    execution.checkpoint();
    Columns lefts{*next};
    Columns rights = partners[*next];
    for (++next; next != order.end() && lefts.size() < kTileLeft; ++next) {
      Columns both;
      std::set_union(rights.begin(), rights.end(), partners[*next].begin(), partners[*next].end(),
                     std::back_inserter(both));
      // A narrow tile waits for its loads, so a wider one is worth some products that nobody needs.
      if (4 * both.size() > 5 * partners[*next].size()) break;
      lefts.push_back(*next);
      rights = std::move(both);
    }
    add_tiles(lefts, rights, tiles);
    // Within a band of left columns, which stays in the second-level cache, each right column is read once.
    if (++groups % kGroupsInCache == 0 || next == order.end()) {
      std::stable_sort(tiles.begin() + band_start, tiles.end(),
                       [](const Tile& a, const Tile& b) { return a.right[0] < b.right[0]; });
      band_start = std::ssize(tiles);
    }
  }
  return tiles;
}

}  // namespace

MomentPlan::MomentPlan(const Program* program, Index terms, Index targets, Execution& execution)
    : terms(terms), targets(targets) {
  const int width = static_cast<int>(terms + targets);
  const auto for_each_product = [&](const auto& visit) {
    for (int j = 0; j < width; ++j) {
      execution.checkpoint();
      for (int i = 0; i < std::min<Index>(j, terms); ++i) visit(i, j);
      visit(j, j);
    }
  };
  position = Eigen::MatrixXi::Zero(width, width);  // holds the pairs until the tiles are known
  for_each_product([&](int i, int j) { position(i, j) = i + j * width; });
  if (program != nullptr) {
    const std::vector<Factors> factors = factors_of_terms(*program);
    for (const Factors& term : factors) degree = std::max<Index>(degree, std::ssize(term));
    share_equal_products(factors, degree, position, execution);
  }

  Eigen::MatrixXi of_pair = Eigen::MatrixXi::Zero(width, width);
  for_each_product([&](int i, int j) { of_pair(position(i, j)) = 1; });
  std::vector<Columns> partners(width);
  for (int right = 0; right < width; ++right) {
    execution.checkpoint();
    for (int left = 0; left < width; ++left) {
      if (of_pair(left, right) != 0) partners[left].push_back(right);
    }
  }
  tiles = cover(partners, execution);

  for (const Tile& tile : tiles) products += Index{tile.left_count} * tile.right_count;
  lane_wise = products * Index{sizeof(Pack)} <= kMostLaneWiseBytes;
  for (const Tile& tile : tiles) {
    for (int a = 0; a < tile.left_count; ++a) {
      for (int b = 0; b < tile.right_count; ++b)
        of_pair(tile.left[a], tile.right[b]) = static_cast<int>(sums++);
    }
    if (!lane_wise) sums = round_up(sums, kLanes);
  }
  for_each_product([&](int i, int j) { position(i, j) = of_pair(position(i, j)); });
}

}  // namespace fastsindy
