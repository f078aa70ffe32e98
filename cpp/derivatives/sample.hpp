// The few rows that the default choices are made from.
#pragma once

#include <span>
#include <vector>

#include "rows/segment.hpp"

namespace fastsindy {

inline constexpr Index kRunLength = 32;

constexpr Index distant_lag(std::size_t k) { return static_cast<Index>(std::size_t{kRunLength} << k); }

// A run of consecutive rows of one segment, then single rows kRunLength, 2·kRunLength, 4·kRunLength... away
// from its first.
struct Site {
  Index segment;
  Index first;
  Index run;
  Index distant;
  Index direction;  // +1 if the single rows come later than `first`, -1 if earlier

  Index size() const { return run + distant; }
  // The segment's row for entry i of [0, size()).
  Index row(Index i) const { return i < run ? first + i : first + direction * distant_lag(i - run); }
};

// The rows of at most 128 sites, one site after another.
struct Sample {
  std::vector<Site> sites;
  Matrix values;  // the states, the inputs, then any given targets
  Vector times;   // of each row, from its site's first
  Index states = 0;
  bool has_targets = false;
  bool even = true;     // whether every site lies on an even grid
  bool masked = false;  // whether rows of weight 0 were left out
};

// For segments of these lengths, the rows of each that a sample holds, ascending. They depend on nothing
// else, so a file gives the same choices as an array while little of it is read.
std::vector<std::vector<Index>> sampled_rows(std::span<const Index> lengths);

// Each segment is either whole, or holds just its `sampled_rows`. Throws std::invalid_argument if one of
// those is not finite.
Sample take_sample(const std::vector<Segment>& segments);

}  // namespace fastsindy
