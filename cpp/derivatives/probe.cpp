#include "derivatives/probe.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "derivatives/differences.hpp"
#include "derivatives/given.hpp"

namespace fastsindy {
namespace {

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
    if (deviation > 0) column = (column - mean) * (1 / deviation);
    result.centre[j] = origin + mean * range;
    result.spread[j] = deviation * range;
  }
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

// Sums over the pairs of rows whose lags lie within one octave of time.
struct Octave {
  double lag = 0;
  double change = 0;  // squared, over all the states
  double pairs = 0;
};

std::map<int, Octave> variogram(const Sample& sample) {
  std::map<int, Octave> octaves;
  double unit = 0;
  Index row = 0;
  for (const Site& site : sample.sites) {
    const auto add = [&](Index apart, Index pairs, double lag) {
      if (unit == 0) unit = lag * 0.7;  // which puts the first lag in the middle of its octave
      Octave& octave = octaves[std::ilogb(lag / unit)];
      octave.lag += lag * static_cast<double>(pairs);
      octave.pairs += static_cast<double>(pairs);
      for (Index j = 0; j < sample.states; ++j) {
        const auto state = sample.values.col(j);
        octave.change += (state.segment(row + apart, pairs) - state.segment(row, pairs)).squaredNorm();
      }
    };
    const double span = sample.times[row + site.run - 1];
    for (Index apart = 1; apart < site.run; apart *= 2) {
      add(apart, site.run - apart, span * static_cast<double>(apart) / static_cast<double>(site.run - 1));
    }
    for (Index apart = site.run; apart < site.size(); ++apart)
      add(apart, 1, std::abs(sample.times[row + apart]));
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
    const double lag = octave.lag / octave.pairs;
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
  result.roughness = levels.row(std::min(highest, kRoughnessOrder));
  const double chance = 1 / std::sqrt(static_cast<double>(sample.values.rows()));
  result.white = levels.row(std::min<Index>(highest, 1)).transpose().array() > 1 - 4.5 * chance &&
                 result.noise.array().square() > std::max(1 - 16 * chance, 0.1);
  estimate_errors(levels, derivative, result);
  if (sample.has_targets && derivative == 1) result.given_truncation = given_truncation(sample, result);
  result.masked = sample.masked;
  result.time_scale = time_scale(sample, levels, result);
  return result;
}

}  // namespace fastsindy
