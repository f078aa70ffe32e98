#include "derivatives/probe.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "derivatives/given.hpp"

namespace fastsindy {
namespace {

constexpr Index kHighestDifference = 12;
using Run = Eigen::Array<double, Eigen::Dynamic, 1, 0, kRunLength>;

// The factor by which the k-th difference multiplies the variance of white noise: C(2k, k).
double difference_gain(Index k) {
  double gain = 1;
  for (Index i = 1; i <= k; ++i) gain *= static_cast<double>(k + i) / static_cast<double>(i);
  return gain;
}

// Leaves each column with mean 0 and deviation 1, or all zero. No sum overflows or loses a large offset.
void standardise(Matrix& values, Probe& result) {
  result.centre.resize(values.cols());
  result.spread.resize(values.cols());
  for (Index j = 0; j < values.cols(); ++j) {
    auto column = values.col(j).array();
    const double origin = column.minCoeff() / 2 + column.maxCoeff() / 2;
    column -= origin;
    const double range = column.abs().maxCoeff();
    if (range > 0) column /= range;
    const double mean = column.mean();
    const double deviation = std::sqrt((column - mean).square().mean());
    if (deviation > 0) column = (column - mean) / deviation;
    result.centre[j] = origin + mean * range;
    result.spread[j] = deviation * range;
  }
}

// Divided differences of one run on an uneven grid, an order at a time.
class DividedDifferences {
 public:
  explicit DividedDifferences(const Run& times) : times_(times), weights_(times.size(), 1) {
    weights_.setOnes();
  }

  // Moves to the next order. Differences are then divided by `spans`, and `gains` is their noise gain.
  void advance(Run& spans, Run& gains) {
    const Index order = weights_.cols();
    const Index count = weights_.rows() - 1;
    const double step = (times_[times_.size() - 1] - times_[0]) / static_cast<double>(times_.size() - 1);
    spans = (times_.tail(count) - times_.head(count)) / step;
    Weights next = Weights::Zero(count, order + 1);
    next.rightCols(order) = weights_.bottomRows(count);
    next.leftCols(order) -= weights_.topRows(count);
    weights_ = next.colwise() / spans;
    gains = weights_.square().rowwise().sum();
  }

 private:
  using Weights = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, 0, kRunLength, kHighestDifference + 1>;
  Run times_;
  Weights weights_;
};

// Row k holds the mean square of the k-th differences over their noise gain, so that white noise gives its
// variance in every row. Orders with too few differences are left out.
Matrix difference_levels(const Sample& sample) {
  Matrix levels = Matrix::Zero(kHighestDifference + 1, sample.values.cols());
  Vector counts = Vector::Zero(kHighestDifference + 1);
  Matrix differences;
  Run spans;
  Run gains;
  Index row = 0;
  for (const Site& site : sample.sites) {
    differences = sample.values.middleRows(row, site.run);
    DividedDifferences grid(sample.times.segment(row, site.run));
    for (Index k = 1; k <= std::min(kHighestDifference, site.run - 1); ++k) {
      const Index count = site.run - k;
      if (!sample.even) grid.advance(spans, gains);
      for (Index j = 0; j < differences.cols(); ++j) {
        double* column = &differences(0, j);
        for (Index i = 0; i < count; ++i) column[i] = column[i + 1] - column[i];
        auto current = differences.col(j).head(count).array();
        if (!sample.even) current /= spans;
        levels(k, j) += sample.even ? current.square().sum() : (current.square() / gains).sum();
      }
      counts[k] += static_cast<double>(count);
    }
    row += site.size();
  }
  Index known = 1;
  for (; known <= kHighestDifference && counts[known] >= (known < 4 ? 1 : 3); ++known) {
    levels.row(known) /= counts[known] * (sample.even ? difference_gain(known) : 1.0);
  }
  levels.row(0).setOnes();
  return levels.topRows(known);
}

// A central stencil's error is a fixed multiple of the first difference that it leaves out, plus the noise
// that it passes.
void estimate_errors(const Matrix& levels, int derivative, Probe& result) {
  using PerStencil = std::array<std::array<double, kStencils>, 2>;
  constexpr PerStencil kOmitted = {{{6, 30, 140, 630, 2772}, {12, 90, 560, 3150, 16632}}};
  constexpr PerStencil kNoiseGain = {{{0.71, 0.95, 1.08, 1.17, 1.23}, {2.45, 3.13, 3.46, 3.65, 3.78}}};
  result.truncation = Matrix::Zero(kStencils, levels.cols());
  result.error = Matrix::Constant(kStencils, levels.cols(), std::numeric_limits<double>::infinity());
  for (Index j = 0; j < levels.cols(); ++j) {
    const double noise = result.noise[j];
    for (Index s = 0, omitted = derivative + 2; s < kStencils && omitted < levels.rows(); ++s, omitted += 2) {
      result.error(s, j) = 0;
      const double size = std::sqrt(levels(derivative, j) * difference_gain(derivative));
      if (size == 0) continue;
      // The margin keeps chance differences between two levels of white noise from counting as signal.
      const double signal = std::max(levels(omitted, j) - (result.smooth[j] ? 0 : 1.5 * noise * noise), 0.0);
      result.truncation(s, j) =
          std::sqrt(signal * difference_gain(omitted)) / kOmitted[derivative - 1][s] / size;
      result.error(s, j) = std::hypot(result.truncation(s, j), kNoiseGain[derivative - 1][s] * noise / size);
    }
  }
}

// The mean squared change of the states over lags that lie within one octave of time.
struct Octave {
  double log_lag = 0;
  double change = 0;
  double pairs = 0;
};

std::map<long, Octave> variogram(const Sample& sample) {
  const auto values = sample.values.leftCols(sample.states);
  std::map<long, Octave> octaves;
  double unit = 0;
  Index row = 0;
  for (const Site& site : sample.sites) {
    const auto add = [&](Index apart, Index pairs) {
      const auto later = sample.times.segment(row + apart, pairs);
      const double lag = std::abs((later - sample.times.segment(row, pairs)).mean());
      if (unit == 0) unit = lag;
      Octave& octave = octaves[std::lround(std::log2(lag / unit))];
      octave.log_lag += std::log(lag) * static_cast<double>(pairs);
      octave.change += (values.middleRows(row + apart, pairs) - values.middleRows(row, pairs)).squaredNorm();
      octave.pairs += static_cast<double>(pairs);
    };
    for (Index apart = 1; apart < site.run; apart *= 2) add(apart, site.run - apart);
    for (Index apart = site.run; apart < site.size(); ++apart) add(apart, 1);
    row += site.size();
  }
  return octaves;
}

// Where the variogram, less what noise adds to it, crosses a quarter of the moving states' variance.
double time_scale(const Sample& sample, const Matrix& levels, const Probe& result) {
  if (levels.rows() < 2) return 0;
  const double goal = 0.25 * static_cast<double>((levels.row(1).head(sample.states).array() > 0).count());
  const double from_noise =
      2 * result.smooth.select(0, result.noise.array().square()).head(sample.states).sum();
  double last_lag = 0;
  double last_change = 0;
  for (const auto& [index, octave] : variogram(sample)) {
    const double lag = std::exp(octave.log_lag / octave.pairs);
    const double change = std::max(octave.change / octave.pairs - from_noise, 0.0);
    if (change > goal) {
      const double between =
          (std::sqrt(goal) - std::sqrt(last_change)) / (std::sqrt(change) - std::sqrt(last_change));
      return last_lag + between * (lag - last_lag);
    }
    last_lag = lag;
    last_change = change;
  }
  return last_lag * (last_change > goal / 64 ? std::sqrt(goal / last_change) : 8);
}

}  // namespace

Probe probe(Sample sample, int derivative) {
  Probe result;
  standardise(sample.values, result);
  const Matrix levels = difference_levels(sample);
  const Index highest = levels.rows() - 1;
  result.noise = levels.colwise().minCoeff().cwiseSqrt();
  result.smooth = levels.row(highest).array() < 0.81 * levels.row(highest / 2).array();
  const double chance = 1 / std::sqrt(static_cast<double>(sample.values.rows()));
  result.white = levels.row(std::min<Index>(highest, 1)).transpose().array() > 1 - 4.5 * chance &&
                 result.noise.array().square() > std::max(1 - 16 * chance, 0.1);
  estimate_errors(levels, derivative, result);
  if (sample.has_targets && derivative == 1) result.given_truncation = given_truncation(sample, result);
  result.time_scale = time_scale(sample, levels, result);
  return result;
}

}  // namespace fastsindy
