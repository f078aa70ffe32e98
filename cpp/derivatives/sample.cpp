#include "derivatives/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>

namespace fastsindy {
namespace {

std::vector<Site> plan_sites(std::span<const Index> lengths) {
  constexpr Index kMostSites = 128;
  constexpr Index kLongestLag = 8192;
  const Index total = std::accumulate(lengths.begin(), lengths.end(), Index{0});
  Index runs = 0;
  for (const Index length : lengths) runs += ceil_div(length, kRunLength);
  const Index count = std::min(runs, kMostSites);

  std::vector<Site> sites;
  Index segment = 0;
  Index rows_before = 0;
  for (Index i = 0; i < count; ++i) {
    // Evenly spaced sites could all meet a periodic signal at the same phase.
    const auto place = static_cast<double>(i);
    const double jitter = runs > count ? std::fmod(place * std::numbers::phi, 1.0) : 0.5;
    const auto middle =
        static_cast<Index>((place + jitter) * static_cast<double>(total) / static_cast<double>(count));
    while (middle >= rows_before + lengths[segment]) rows_before += lengths[segment++];

    const Index length = lengths[segment];
    const Index run = std::min(length, kRunLength);
    const Index first = std::clamp(middle - rows_before - run / 2, Index{0}, length - run);
    Index distant = 0;
    while (distant_lag(distant) <= std::min(length / 8, kLongestLag)) ++distant;
    const bool fits_after = first + distant_lag(distant) / 2 < length;
    sites.push_back({segment, first, run, distant, fits_after ? 1 : -1});
  }
  return sites;
}

// Rows of weight 0 may hold anything. A run closes up over them, and so becomes uneven.
void leave_out_masked(const Vector& weights, Sample& sample) {
  std::vector<Index> rows;
  std::vector<Site> sites;
  Index first = 0;
  Index offered = 0;  // rows in the runs that keep any
  Index kept = 0;
  for (Site site : sample.sites) {
    const Index before = std::ssize(rows);
    const Index end = first + site.size();
    const Index run_end = first + site.run;
    for (Index row = first; row < run_end; ++row) {
      if (weights[row] > 0) rows.push_back(row);
    }
    site.run = std::ssize(rows) - before;
    for (Index row = run_end; row < end && weights[first] > 0 && weights[row] > 0; ++row) rows.push_back(row);
    site.distant = std::ssize(rows) - before - site.run;
    if (site.run > 0) {
      sample.times.segment(first, end - first).array() -= double{sample.times[rows[before]]};
      sites.push_back(site);
      offered += run_end - first;
      kept += site.run;
    }
    first = end;
  }
  // Weights that thin the rows out do not mark faults, and would leave too little to probe.
  if (5 * kept <= 3 * offered) return;
  sample.sites = std::move(sites);
  sample.values = Matrix(sample.values(rows, Eigen::indexing::all));
  sample.times = Vector(sample.times(rows));
  sample.even = false;
  sample.masked = true;
}

}  // namespace

std::vector<std::vector<Index>> sampled_rows(std::span<const Index> lengths) {
  std::vector<std::vector<Index>> rows(lengths.size());
  for (const Site& site : plan_sites(lengths)) {
    for (Index i = 0; i < site.size(); ++i) rows[site.segment].push_back(site.row(i));
  }
  for (auto& list : rows) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  return rows;
}

Sample take_sample(const std::vector<Segment>& segments) {
  std::vector<Index> lengths;
  lengths.reserve(segments.size());
  for (const Segment& segment : segments) lengths.push_back(segment.length);
  const auto is_excerpt = [](const Segment& segment) { return segment.x.rows != segment.length; };
  std::vector<std::vector<Index>> held;
  if (std::ranges::any_of(segments, is_excerpt)) held = sampled_rows(lengths);
  for (std::size_t i = 0; i < held.size(); ++i) {
    if (is_excerpt(segments[i]) && segments[i].x.rows != std::ssize(held[i])) {
      throw std::invalid_argument("a segment holds neither all its rows nor those of the sample");
    }
  }

  Sample sample;
  sample.sites = plan_sites(lengths);
  if (sample.sites.empty()) throw std::invalid_argument("expected a row of data");
  const auto position_in = [&](Index segment, Index row) -> Index {
    if (!is_excerpt(segments[segment])) return row;
    return std::ranges::lower_bound(held[segment], row) - held[segment].begin();
  };
  const Segment& model = segments[sample.sites.front().segment];
  sample.states = model.x.columns;
  sample.has_targets = model.target.present();
  Index size = 0;
  for (const Site& site : sample.sites) size += site.size();
  sample.values.resize(size, sample.states + model.u.columns + model.target.columns);
  sample.times.resize(size);
  Vector weights = Vector::Ones(size);

  Index at = 0;
  for (const Site& site : sample.sites) {
    const Segment& segment = segments[site.segment];
    if (segment.x.columns + segment.u.columns + segment.target.columns != sample.values.cols()) {
      throw std::invalid_argument("a segment has other columns than the first");
    }

    const bool even = !segment.times.present();
    const double origin = even ? 0 : segment.times(position_in(site.segment, site.first), 0);
    sample.even = sample.even && even;
    const auto copy = [&](Index i, Index count) {
      const Index row = position_in(site.segment, site.row(i));
      Index column = 0;
      for (const Table* table : {&segment.x, &segment.u, &segment.target}) {
        if (table->present()) table->copy_rows(row, count, &sample.values(at, column), size);
        column += table->columns;
      }
      segment.weight.copy_rows(row, count, &weights[at], 0);
      for (Index k = 0; k < count; ++k, ++at) {
        sample.times[at] = even ? static_cast<double>(site.row(i + k) - site.first) * segment.step
                                : segment.times(row + k, 0) - origin;
      }
    };
    copy(0, site.run);
    for (Index i = site.run; i < site.size(); ++i) copy(i, 1);
  }
  if ((sample.values * 0).sum() != 0) throw std::invalid_argument("the data holds NaN or infinity");
  if (weights.minCoeff() == 0 && weights.maxCoeff() > 0) leave_out_masked(weights, sample);
  return sample;
}

}  // namespace fastsindy
