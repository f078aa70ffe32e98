#include "optimize/auto_select_search.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "optimize/auto_select_elimination.hpp"

namespace fastsindy::selection {
namespace {

constexpr Index kNone = -1;

struct Move {
  Index dropped_place = kNone;
  Index added_term = kNone;
  double change_in_cost = std::numeric_limits<double>::infinity();

  Indices applied_to(Indices subset) const {
    if (dropped_place != kNone) subset.erase(subset.begin() + dropped_place);
    if (added_term != kNone) subset.insert(std::ranges::upper_bound(subset, added_term), added_term);
    return subset;
  }
};

// The best move of each kind; one that cannot be made has an infinite cost.
struct BestMoves {
  BestMoves(const Target& target, const SubsetFit& fit, const Criterion& criterion) {
    const Neighbours near(target, fit);
    const double misfit = criterion.misfit(fit.rss);
    const auto offer = [&](Move& best, Index place, Index term, double rss, double price) {
      // The tangent 1 − 1/r lies below log r, which spares most logarithms.
      const double inverse_ratio = (fit.rss + criterion.floor) / (std::max(rss, 0.0) + criterion.floor);
      if (criterion.evidence * (1 - inverse_ratio) + price >= best.change_in_cost) return;
      const double change = criterion.misfit(rss) - misfit + price;
      if (change < best.change_in_cost) best = {place, term, change};
    };
    const Vector& prices = criterion.prices;
    for (Index place = 0; place < fit.size(); ++place) {
      if (criterion.kept[fit.subset[place]]) continue;
      offer(drop, place, kNone, fit.rss + near.loss_of_dropping(place), -prices[fit.subset[place]]);
    }
    for (Index term = 0; term < prices.size(); ++term) {
      if (!near.can_add(term)) continue;
      if (fit.size() < criterion.most_terms) {
        offer(add, kNone, term, fit.rss - near.gain_of_adding(term), prices[term]);
      }
      for (Index place = 0; place < fit.size(); ++place) {
        if (criterion.kept[fit.subset[place]]) continue;
        offer(swap, place, term, fit.rss + near.loss_of_swapping(place, term),
              prices[term] - prices[fit.subset[place]]);
      }
    }
  }

  const Move& best() const {
    const Move& resize = add.change_in_cost < drop.change_in_cost ? add : drop;
    return swap.change_in_cost < resize.change_in_cost ? swap : resize;
  }

  Move add;
  Move drop;
  Move swap;
};

// Makes the move if a fresh fit confirms that it pays, so that rounding cannot send the search in circles.
bool improve(SubsetFit& fit, const Move& move, const Target& target, const Criterion& criterion) {
  if (!(move.change_in_cost < 0)) return false;
  SubsetFit next(target, move.applied_to(fit.subset));
  if (!(criterion.cost(next) < criterion.cost(fit))) return false;
  fit = std::move(next);
  return true;
}

}  // namespace

double Criterion::price(const Indices& subset) const {
  double total = 0;
  for (const Index term : subset) total += prices[term];
  return total;
}

Indices Criterion::smallest() const {
  Indices subset;
  for (Index term = 0; term < kept.size(); ++term) {
    if (kept[term]) subset.push_back(term);
  }
  return subset;
}

SubsetFit search(const Target& target, const Criterion& criterion, Execution& execution) {
  std::set<Indices> seen;
  SubsetFit best(target, criterion.smallest());
  const auto descend_from = [&](const Indices& start) {
    if (seen.contains(start)) return;
    SubsetFit fit(target, start);
    while (seen.insert(fit.subset).second) {
      execution.checkpoint();
      improve(fit, BestMoves(target, fit, criterion).best(), target, criterion);
    }
    if (criterion.cost(fit) < criterion.cost(best)) best = std::move(fit);
  };
  descend_from(criterion.smallest());
  for (const int level : std::set(criterion.complexity.begin(), criterion.complexity.end())) {
    descend_from(eliminate(target, criterion, level));
  }
  return best;
}

std::vector<SubsetFit> path_through(const SubsetFit& chosen, const Target& target, const Criterion& criterion,
                                    Execution& execution) {
  constexpr Index kBeyond = 4;
  const BestMoves first_moves(target, chosen, criterion);
  std::vector<SubsetFit> path{chosen};
  for (const auto direction : {&BestMoves::drop, &BestMoves::add}) {
    std::ranges::reverse(path);
    BestMoves moves = first_moves;
    while (std::isfinite((moves.*direction).change_in_cost) && path.back().size() < chosen.size() + kBeyond) {
      SubsetFit fit(target, (moves.*direction).applied_to(path.back().subset));
      do {
        execution.checkpoint();
        moves = BestMoves(target, fit, criterion);
      } while (improve(fit, moves.swap, target, criterion));
      path.push_back(std::move(fit));
    }
  }
  return path;
}

}  // namespace fastsindy::selection
