#include "rows/stencil.hpp"

#include <cmath>
#include <numeric>
#include <stdexcept>

#include "rows/stencil_weights.hpp"

namespace fastsindy {
namespace {

// `space` has room for 4·count values and starts with the times of the samples. Returns, within it, the
// weights of the differences from sample `at`.
template <class Real>
const Real* stencil_weights(Stencil stencil, int derivative, Real* space, Index count, Index at) {
  Real* nodes = space;
  Real* weights = space + count;
  const Real centre = nodes[at];
  const Real scale = uniform<Real>(4) / (nodes[count - 1] - nodes[0]);  // keeps products of nodes near 1
  for (Index j = 0; j < count; ++j) nodes[j] = (nodes[j] - centre) * scale;
  if (stencil.interpolates()) {
    interpolating_weights(nodes, count, at, derivative, weights);
  } else {
    // A segment shorter than the stencil holds less of the motion, and a lower degree smooths it as much.
    const Index degree = std::clamp<Index>(ceil_div(stencil.degree * count, stencil.width()), 2, count - 1);
    smoothing_weights(nodes, count, std::min(degree, stencil.degree), derivative, weights, weights + count);
  }
  if (derivative == 0) return weights;
  const Real unit = derivative == 1 ? scale : scale * scale;
  for (Index j = 0; j < count; ++j) weights[j] = weights[j] * unit;
  return weights;
}

}  // namespace

StencilWindow::StencilWindow(Stencil stencil, Index states, Index capacity)
    : stencil_(stencil),
      states_(states),
      samples_(capacity + stencil.width() + 1, states + 1),
      scalars_(4 * (stencil.width() + 1)) {
  for (int derivative = stencil.interpolates() ? 1 : 0; derivative <= 2; ++derivative) {
    std::iota(scalars_.begin(), scalars_.end(), 0.0);
    const double* weights =
        stencil_weights(stencil, derivative, scalars_.data(), stencil.width(), stencil.half_width);
    central_[derivative].assign(weights + stencil.half_width, weights + stencil.width());
  }
}

void StencilWindow::load(const Segment& segment, Index first, Index count) {
  const Index rows = segment.x.rows;
  if (rows < 3) throw std::invalid_argument("a stencil needs three samples");
  segment_ = &segment;
  first_ = first;
  count_ = count;
  const Index one_sided_width = stencil_.width() + 1;
  origin_ = std::max<Index>(0, std::min(first - stencil_.half_width, rows - one_sided_width));
  const Index stop = std::min(rows, std::max(first + count + stencil_.half_width, one_sided_width));
  segment.x.copy_rows(origin_, stop - origin_, samples_.column(0), samples_.stride());
  segment.times.copy_rows(origin_, stop - origin_, samples_.column(states_), samples_.stride());
}

void StencilWindow::copy_states(double* out, Index stride) const {
  for (Index j = 0; j < states_; ++j) {
    const double* x = samples_.column(j) + (first_ - origin_);
    double* to = out + j * stride;
    for (Index i = 0, count = count_; i < count; i += kLanes) Pack::load(x + i).store(to + i);
  }
}

void StencilWindow::smooth_states(double* out, Index stride) {
  differentiate(0, out, stride);  // which gives what smoothing adds to each sample
  for (Index j = 0; j < states_; ++j) {
    Vector::Map(out + j * stride, count_) += Vector::Map(samples_.column(j) + (first_ - origin_), count_);
  }
}

void StencilWindow::discount_ends(double* weights) const {
  const double full_from = 0.75 * static_cast<double>(stencil_.half_width + 1);
  for (Index i = 0; i < count_; ++i) {
    const Index row = segment_->offset + first_ + i;
    const auto depth = static_cast<double>(std::min(row + 1, segment_->length - row));
    if (depth < full_from) weights[i] *= std::pow(depth / full_from, 3);
  }
}

void StencilWindow::differentiate(int derivative, double* out, Index stride) {
  const Index stop = first_ + count_;
  const Index from = std::clamp(stencil_.half_width, first_, stop);
  const Index to = std::clamp(segment_->x.rows - stencil_.half_width, from, stop);
  for (Index row = first_; row < from; ++row) one_sided(derivative, row, out + (row - first_), stride);
  if (segment_->times.present()) {
    uneven_interior(derivative, from, to, out + (from - first_), stride);
  } else {
    even_interior(derivative, from, to, out + (from - first_), stride);
  }
  for (Index row = to; row < stop; ++row) one_sided(derivative, row, out + (row - first_), stride);
}

void StencilWindow::even_interior(int derivative, Index from, Index to, double* out, Index stride) const {
  const double step = segment_->step;
  const double unit = derivative == 0 ? 1 : (derivative == 1 ? 1 / step : 1 / (step * step));
  const Index count = to - from;
  for (Index j = 0; j < states_ && count > 0; ++j) {
    const double* x = samples_.column(j) + (from - origin_);
    double* result = out + j * stride;
    for (Index lag = 1; lag <= stencil_.half_width; ++lag) {
      const Pack weight = Pack::all(central_[derivative][lag] * unit);
      for (Index i = 0; i < count; i += kLanes) {
        const Pack ahead = Pack::load(x + i + lag);
        const Pack behind = Pack::load(x + i - lag);
        const Pack difference =
            derivative == 1 ? ahead - behind : (ahead - Pack::load(x + i)) + (behind - Pack::load(x + i));
        multiply_add(weight, difference, lag == 1 ? Pack::all(0) : Pack::load(result + i)).store(result + i);
      }
    }
  }
}

void StencilWindow::uneven_interior(int derivative, Index from, Index to, double* out, Index stride) {
  const Index width = stencil_.width();
  packs_.resize(4 * width);
  for (Index i = 0; i < to - from; i += kLanes) {
    const Index start = from + i - stencil_.half_width - origin_;
    for (Index k = 0; k < width; ++k) packs_[k] = Pack::load(samples_.column(states_) + start + k);
    const Pack* weights = stencil_weights(stencil_, derivative, packs_.data(), width, stencil_.half_width);
    for (Index j = 0; j < states_; ++j) {
      const double* x = samples_.column(j) + start;
      const Pack centre = Pack::load(x + stencil_.half_width);
      Pack sum = Pack::all(0);
      for (Index k = 0; k < width; ++k) sum = multiply_add(weights[k], Pack::load(x + k) - centre, sum);
      sum.store(out + j * stride + i);
    }
  }
}

void StencilWindow::one_sided(int derivative, Index row, double* out, Index stride) {
  const Index rows = segment_->x.rows;
  // Off centre, a second difference needs one more sample to keep its order.
  const Index width = std::min(rows, stencil_.width() + (derivative == 2 && stencil_.interpolates() ? 1 : 0));
  const Index start = (row < stencil_.half_width ? 0 : rows - width) - origin_;
  const Index at = row - origin_ - start;
  for (Index k = 0; k < width; ++k) {
    scalars_[k] = segment_->times.present() ? samples_.column(states_)[start + k]
                                            : static_cast<double>(k) * segment_->step;
  }
  const double* weights = stencil_weights(stencil_, derivative, scalars_.data(), width, at);
  for (Index j = 0; j < states_; ++j) {
    const double* x = samples_.column(j) + start;
    double sum = 0;
    for (Index k = 0; k < width; ++k) sum += weights[k] * (x[k] - x[at]);
    out[j * stride] = sum;
  }
}

void differentiate(const Segment& segment, Stencil stencil, int derivative, Eigen::Ref<Matrix> out,
                   Execution& execution) {
  constexpr Index kBlockRows = 512;
  constexpr Index kTaskRows = 64 * kBlockRows;
  const Index rows = segment.end - segment.begin;
  const Index states = segment.x.columns;
  const auto operations = static_cast<double>(4 * rows * states * stencil.width());
  execution.parallel_for(ceil_div(rows, kTaskRows), operations, [&](Index task) {
    StencilWindow window(stencil, states, std::min(rows, kBlockRows));
    Block block(std::min(rows, kBlockRows), states);
    for (Index first = task * kTaskRows; first < std::min(rows, (task + 1) * kTaskRows);
         first += kBlockRows) {
      execution.checkpoint();
      const Index count = std::min(kBlockRows, rows - first);
      window.load(segment, segment.begin + first, count);
      window.differentiate(derivative, block.column(0), block.stride());
      for (Index j = 0; j < states; ++j) std::copy_n(block.column(j), count, &out(first, j));
    }
  });
}

}  // namespace fastsindy
