#include "derivatives/differences.hpp"

#include <optional>

namespace fastsindy {
namespace {

constexpr Index kHighestDifference = 12;

// The runs of all the sites, interleaved: entry i·sites + s is row i of site s. Each step below is then one
// long vector operation.
class InterleavedRuns {
 public:
  using Values = Eigen::ArrayXd;

  explicit InterleavedRuns(const std::vector<Site>& sites) : sites_(sites), count_(std::ssize(sites)) {}

  // A short run is continued in steps of `slope`.
  template <class Column>
  Values interleave(const Column& column, double slope = 0) const {
    Values values(count_ * kRunLength);
    Index row = 0;
    for (Index s = 0; s < count_; ++s) {
      const Index run = sites_[s].run;
      for (Index i = 0; i < run; ++i) values[i * count_ + s] = column[row + i];
      for (Index i = run; i < kRunLength; ++i) values[i * count_ + s] = values[(i - 1) * count_ + s] + slope;
      row += sites_[s].size();
    }
    return values;
  }

  // 1 for the rows that exist, and 0 for the others.
  Values presence() const {
    Values present = Values::Ones(count_ * kRunLength);
    for (Index s = 0; s < count_; ++s) {
      for (Index i = sites_[s].run; i < kRunLength; ++i) present[i * count_ + s] = 0;
    }
    return present;
  }

  // The entries that an order-k difference has, and the entries `by` rows later.
  auto starts(Values& values, Index k) const { return values.head(count_ * (kRunLength - k)); }
  auto later(const Values& values, Index k, Index by) const {
    return values.segment(count_ * by, count_ * (kRunLength - k));
  }

 private:
  const std::vector<Site>& sites_;
  Index count_;
};

// The weights of the divided differences on an uneven grid, an order at a time.
class UnevenGrid {
 public:
  UnevenGrid(const Sample& sample, const InterleavedRuns& runs) : runs_(runs) {
    Vector times = sample.times;
    Index row = 0;
    for (const Site& site : sample.sites) {
      if (site.run > 1)
        times.segment(row, site.run) *= static_cast<double>(site.run - 1) / times[row + site.run - 1];
      row += site.size();
    }
    times_ = runs.interleave(times, 1);
    weights_.emplace_back(InterleavedRuns::Values::Ones(times_.size()));
  }

  // Moves on to order k, whose differences are divided by `spans` and have the noise gains `gains`.
  void advance(Index k) {
    spans = runs_.later(times_, k, k) - runs_.starts(times_, k);
    gains.setZero(spans.size());
    weights_.emplace_back(InterleavedRuns::Values::Zero(times_.size()));
    for (Index i = k; i >= 0; --i) {
      auto weight = runs_.starts(weights_[i], k);
      if (i > 0) weight -= runs_.later(weights_[i - 1], k, 1);
      weight /= -spans;
      gains += weight.square();
    }
  }

  InterleavedRuns::Values spans;
  InterleavedRuns::Values gains;

 private:
  const InterleavedRuns& runs_;
  InterleavedRuns::Values times_;                 // in each site's mean steps
  std::vector<InterleavedRuns::Values> weights_;  // of each of a difference's samples
};

}  // namespace

double difference_gain(Index k) {
  double gain = 1;
  for (Index i = 1; i <= k; ++i) gain *= static_cast<double>(k + i) / static_cast<double>(i);
  return gain;
}

Matrix difference_levels(const Sample& sample) {
  const InterleavedRuns runs(sample.sites);
  const InterleavedRuns::Values present = runs.presence();
  std::vector<InterleavedRuns::Values> differences;
  for (const auto& column : sample.values.colwise()) differences.push_back(runs.interleave(column));
  std::optional<UnevenGrid> grid;
  if (!sample.even) grid.emplace(sample, runs);

  Matrix levels = Matrix::Ones(kHighestDifference + 1, sample.values.cols());
  InterleavedRuns::Values next(present.size());
  Index k = 1;
  for (; k <= kHighestDifference; ++k) {
    const auto counted = runs.later(present, k, k);
    const double count = counted.sum();
    if (count < (k < 4 ? 1 : 3)) break;
    if (grid) grid->advance(k);
    const double gain = difference_gain(k);
    for (Index j = 0; j < levels.cols(); ++j) {
      auto difference = runs.starts(next, k);
      difference = runs.later(differences[j], k, 1) - runs.starts(differences[j], k);
      if (grid) difference /= grid->spans;
      levels(k, j) = (grid ? (counted * difference.square() / grid->gains).sum()
                           : (counted * difference.square()).sum() / gain) /
                     count;
      differences[j].swap(next);
    }
  }
  return levels.topRows(k);
}

}  // namespace fastsindy
