#include "reduce/householder.hpp"

#include <algorithm>
#include <cmath>

#include "reduce/products.hpp"
#include "support/block.hpp"

namespace fastsindy {
namespace {

constexpr int kPanelWidth = 4;
constexpr int kPanelColumns = kRegisters == 32 ? 4 : 2;  // updated at once, each against a whole panel

// What is left of a column in range is rounding error long before its square is this small.
constexpr double kNegligibleSquare = 1e-280;

// Reflection i of a panel is I − scale[i]·v vᵀ, where v is head[i] in one row of the triangle and tail[i] in
// the block. That row then changes sign, which keeps the diagonal positive, so that head never cancels.
struct Panel {
  double* row[kPanelWidth];
  const double* tail[kPanelWidth];
  double head[kPanelWidth];
  double scale[kPanelWidth];
  double overlap[kPanelWidth][kPanelWidth];  // tail[i]·tail[j], for j < i
};

// Applies the panel's reflections [from, from + Width) to the columns [first, first + Columns), in two
// passes.
template <int Width, int Columns>
void reflect(const Panel& panel, int from, double* const* block, Index first, Index rows) {
  double step[Width][Columns];
  inner_products<Width, Columns>(panel.tail + from, block + first, rows, &step[0][0]);
  FASTSINDY_UNROLL
  for (int i = 0; i < Width; ++i) {
    double* __restrict r = panel.row[from + i] + first;
    const double head = panel.head[from + i];
    FASTSINDY_UNROLL
    for (int c = 0; c < Columns; ++c) {
      double product = step[i][c] + head * r[c];
      FASTSINDY_UNROLL
      for (int j = 0; j < i; ++j) product += panel.overlap[from + i][from + j] * step[j][c];
      step[i][c] = -panel.scale[from + i] * product;
      r[c] = -r[c] - step[i][c] * head;
    }
  }
  const double* tails[Width];
  double* columns[Columns];
  Pack steps[Width][Columns];
  std::copy_n(panel.tail + from, Width, tails);
  std::copy_n(block + first, Columns, columns);
  FASTSINDY_UNROLL
  for (int k = 0; k < Width * Columns; ++k)
    steps[k / Columns][k % Columns] = Pack::all(step[k / Columns][k % Columns]);
  for (Index row = 0; row < rows; row += kLanes) {
    Pack tail[Width];
    FASTSINDY_UNROLL
    for (int i = 0; i < Width; ++i) tail[i] = Pack::load(tails[i] + row);
    FASTSINDY_UNROLL
    for (int c = 0; c < Columns; ++c) {
      Pack value = Pack::load(columns[c] + row);
      FASTSINDY_UNROLL
      for (int i = 0; i < Width; ++i) value = multiply_add(steps[i][c], tail[i], value);
      value.store(columns[c] + row);
    }
  }
}

template <int Width, int Columns = kPanelColumns>
void reflect_range(const Panel& panel, int from, double* const* block, Index first, Index stop, Index rows) {
  for (; first + Columns <= stop; first += Columns) reflect<Width, Columns>(panel, from, block, first, rows);
  if constexpr (Columns > 1) reflect_range<Width, Columns - 1>(panel, from, block, first, stop, rows);
}

}  // namespace

Householder::Householder(Index terms, Index targets)
    : r_(decltype(r_)::Zero(terms, terms + targets)), squared_residual_(Vector::Zero(targets)) {}

Index Householder::block_rows(Index columns) {
  constexpr Index kCachedValues = Index{64} * 1024;
  return std::clamp<Index>(kCachedValues / columns / 32 * 32, 128, 512);
}

void Householder::fold(std::span<double* const> columns, Index rows, Index zero_columns,
                       Lookahead* lookahead) {
  double* const* block = columns.data();
  const Index terms = r_.rows();
  const Index width = r_.cols();
  for (Index first = zero_columns; first < terms; first += kPanelWidth) {
    const int reflections = static_cast<int>(std::min<Index>(kPanelWidth, terms - first));
    const Index panel_end = reflections == kPanelWidth ? first + kPanelWidth : width;
    Panel panel{};
    for (int i = 0; i < reflections; ++i) {
      const Index k = first + i;
      if (lookahead != nullptr) lookahead->fetch(ceil_div(lookahead->lines(), terms));
      panel.row[i] = &r_(k, 0);
      panel.tail[i] = block[k];
      double square = 0;
      inner_products<1, 1>(block + k, block + k, rows, &square);
      square += r_(k, k) * r_(k, k);
      const double norm = std::sqrt(square);
      panel.head[i] = r_(k, k) + norm;
      panel.scale[i] = square < kNegligibleSquare ? 0 : 1 / (norm * panel.head[i]);
      r_(k, k) = norm;
      reflect_range<1>(panel, i, block, k + 1, panel_end, rows);
    }
    if (panel_end == width) break;
    inner_products<1, 1>(panel.tail + 1, panel.tail, rows, panel.overlap[1]);
    inner_products<1, 2>(panel.tail + 2, panel.tail, rows, panel.overlap[2]);
    inner_products<1, 3>(panel.tail + 3, panel.tail, rows, panel.overlap[3]);
    reflect_range<kPanelWidth>(panel, 0, block, panel_end, width, rows);
  }
  for (Index j = terms; j < width; ++j) {
    double square = 0;
    inner_products<1, 1>(block + j, block + j, rows, &square);
    squared_residual_[j - terms] += square;
  }
}

Factor Householder::factor() const { return {r_, squared_residual_.cwiseSqrt(), Vector::Zero(r_.cols())}; }

}  // namespace fastsindy
