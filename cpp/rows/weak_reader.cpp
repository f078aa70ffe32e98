#include "rows/weak_reader.hpp"

#include "derivatives/differences.hpp"

namespace fastsindy {
namespace {

constexpr Index kExtraIntegrands = 3;

auto entries(double* first, Index count) { return Eigen::ArrayXd::Map(first, count); }

// Adds Σ weights[i]·columns[k][from + i] to sums[k·stride] for Width columns, going on to the end of a pack.
template <int Width>
void add_averages(const double* weights, Index count, double* const* columns, Index from, double* sums,
                  Index stride) {
  Pack totals[Width];
  for (Pack& total : totals) total = Pack::all(0);
  for (Index i = 0; i < count; i += kLanes) {
    const Pack weight = Pack::load(weights + i);
    FASTSINDY_UNROLL
    for (int k = 0; k < Width; ++k)
      totals[k] = multiply_add(weight, Pack::load(columns[k] + from + i), totals[k]);
  }
  FASTSINDY_UNROLL
  for (int k = 0; k < Width; ++k) sums[k * stride] += totals[k].sum();
}

}  // namespace

WeakRows::Reader::Reader(const WeakRows& rows, Index capacity)
    : rows_(rows),
      block_size_(rows.program_.slots() <= 128 ? 256 : 128),
      snapshots_(rows.program_, rows.targets(), rows.settings_.order, rows.settings_.stencil, block_size_),
      unbiased_(rows.program_, rows.settings_.noise, block_size_),
      neighbours_(block_size_ + kRoughnessOrder, rows.targets()),
      extras_(block_size_, kExtraIntegrands),
      sums_(capacity, rows.terms() + kExtraIntegrands + rows.targets()) {
  for (Index k = 0; k < rows.terms(); ++k) {
    integrands_.push_back(snapshots_.term(k));
    columns_.push_back(sums_.column(k));
  }
  for (Index k = 0; k < kExtraIntegrands; ++k) integrands_.push_back(extras_.column(k));
  for (Index j = 0; j < rows.targets(); ++j) columns_.push_back(sums_.column(std::ssize(integrands_) + j));
}

std::span<double* const> WeakRows::Reader::read(Index first, Index count) {
  for (Index k = 0; k < sums_.columns(); ++k) entries(sums_.column(k), count).setZero();
  rows_.numbering_.for_each_piece(first, count, [&](Index segment, Index window, Index piece, Index at) {
    integrate(segment, window, piece, at);
    apply_weights(rows_.segments_[segment], rows_.layouts_[segment].weight, piece, at);
  });
  return columns_;
}

void WeakRows::Reader::integrate(Index segment, Index first, Index count, Index at) {
  const Segment& data = rows_.segments_[segment];
  const WindowLayout& layout = rows_.layouts_[segment];
  const Index width = 2 * layout.half_width + 1;
  const Index terms = rows_.terms();
  const Index end = layout.start_of(first + count - 1) + width;

  Index oldest = first;
  for (Index block = layout.start_of(first); block < end; block += block_size_) {
    const Index block_end = std::min(block + block_size_, end);
    load(data, block, block_end - block);
    while (layout.start_of(oldest) + width <= block) ++oldest;
    for (Index window = oldest; window < first + count && layout.start_of(window) < block_end; ++window) {
      const WeakKernel& weights = kernel(segment, window);
      const Index start = layout.start_of(window);
      const Index from = std::max(start, block);
      const Index size = std::min(start + width, block_end) - from;
      const Index row = at + window - first;
      const auto add = [&]<int Width>(const Eigen::ArrayXd& test, Index k) {
        add_averages<Width>(&test[from - start], size, &integrands_[k], from - block, sums_.column(k) + row,
                            sums_.stride());
      };
      Index k = 0;
      for (; k + 8 <= terms; k += 8) add.operator()<8>(weights.average, k);
      for (; k < terms; ++k) add.operator()<1>(weights.average, k);
      add.operator()<kExtraIntegrands>(weights.magnitude, terms);
      // Taking one sample's value off makes the derivative of a constant exactly zero.
      for (Index j = 0; j < rows_.targets(); ++j) {
        const auto change =
            entries(snapshots_.state(j) + from - block, size) - data.x(start + weights.anchor, j);
        columns_[terms + j][row] += (weights.derivative.segment(from - start, size) * change).sum();
      }
    }
  }
}

void WeakRows::Reader::load(const Segment& segment, Index first, Index count) {
  snapshots_.load(segment, first, count);
  snapshots_.evaluate(count);
  unbiased_.apply(snapshots_, count);
  measure_roughness(segment, first, count);

  const WeakSettings& settings = rows_.settings_;
  auto distance = entries(extras_.column(0), count);
  distance.setZero();
  for (Index j = 0; j < settings.spread.size(); ++j) {
    if (settings.spread[j] == 0) continue;
    distance +=
        ((entries(snapshots_.state(j), count) - settings.centre[j]) * (1 / settings.spread[j])).square();
  }
  if (segment.weight.present()) {
    segment.weight.copy_rows(first, count, extras_.column(1), 0);
    entries(extras_.column(1), count) = entries(extras_.column(1), count).max(1e-300).inverse();
  }
  for (double* column : integrands_) Pack::all(0).store(column + count);
}

// As a multiple of the usual. It is 0 where plain differences cannot tell: at an end, beside a sample of
// weight 0, and on an uneven grid.
void WeakRows::Reader::measure_roughness(const Segment& segment, Index first, Index count) {
  constexpr Index kReach = kRoughnessOrder / 2;
  constexpr double kMost = 1e6;
  const WeakSettings& settings = rows_.settings_;
  entries(extras_.column(2), count).setZero();
  const Index from = std::max(first, kReach);
  const Index size = std::min(first + count, segment.x.rows - kReach) - from;
  if (settings.roughness == 0 || segment.times.present() || size <= 0) return;

  segment.x.copy_rows(from - kReach, size + 2 * kReach, neighbours_.column(0), neighbours_.stride());
  auto roughness = entries(extras_.column(2) + from - first, size);
  const double usual = std::sqrt(settings.roughness * difference_gain(kRoughnessOrder));
  for (Index j = 0; j < settings.spread.size(); ++j) {
    if (settings.spread[j] == 0) continue;
    roughness += (sixth_differences(neighbours_.column(j), size) * (1 / (usual * settings.spread[j])))
                     .square()
                     .min(kMost);
  }
  for (Index i = -kReach; i < size + kReach && segment.weight.present(); ++i) {
    if (segment.weight(from + i, 0) != 0) continue;
    const Index nearest = std::max<Index>(i - kReach, 0);
    roughness.segment(nearest, std::min(i + kReach + 1, size) - nearest).setZero();
  }
}

const WeakKernel& WeakRows::Reader::kernel(Index segment, Index window) {
  const Segment& data = rows_.segments_[segment];
  const WindowLayout& layout = rows_.layouts_[segment];
  CachedKernel& cached = kernels_[window % kernels_.size()];
  if (cached.segment != segment || cached.window != window) {
    cached = {segment, window, {}};
    const Index first = layout.start_of(window);
    const Index width = 2 * layout.half_width + 1;
    bool irregular = data.times.present();
    for (Index i = 0; i < width && data.weight.present() && !irregular; ++i)
      irregular = data.weight(first + i, 0) == 0;
    if (irregular) cached.own = rows_.kernel_on(data.times, data.weight, first, layout);
  }
  return cached.own ? *cached.own : rows_.even_kernels_.at({layout.half_width, layout.flat});
}

// A sample's weight is the inverse of its variance, so a window's is their harmonic mean.
void WeakRows::Reader::apply_weights(const Segment& segment, double weight, Index count, Index at) {
  auto factors = entries(sums_.column(rows_.terms()) + at, count);
  factors = 1 + 2.0 / static_cast<double>(rows_.targets()) * factors;
  factors *= 1 + 4 * (entries(sums_.column(rows_.terms() + 2) + at, count) - 2).max(0.0);
  if (segment.weight.present()) factors *= entries(sums_.column(rows_.terms() + 1) + at, count);
  for (double& factor : factors) factor = factor > 0 ? weight / std::sqrt(factor) : 0;
  for (double* column : columns_) entries(column + at, count) *= factors;
  if (segment.times.present()) return;
  for (Index j = 0; j < rows_.targets(); ++j) {
    entries(columns_[rows_.terms() + j] + at, count) /= std::pow(segment.step, rows_.settings_.order);
  }
}

}  // namespace fastsindy
