// A combination of the columns with weights v has the error E(v) = Σ e|v|: its inner product with another, w,
// is within E(v)·E(w) of the truth. A residual norm is therefore lost below E, but the gain of a term is the
// square of an inner product, and stays known far below that. This is what lets clean data pass.
#include "optimize/auto_select_proof.hpp"

#include <limits>

namespace fastsindy::selection {
namespace {

// The weights are those of the computed fits, not the true ones. This covers the difference.
constexpr double kSafety = 1.5;

class BoundedFit {
 public:
  BoundedFit(const SubsetFit& fit, const Target& target, const LeastSquares& problem)
      : near_(target, fit), term_errors_(problem.triangle->error) {
    double error = problem.y_error;
    for (Index place = 0; place < fit.size(); ++place) {
      const double own = problem.triangle->error[fit.subset[place]];
      error += own * std::abs(fit.coefficients[place]);
      term_errors_ += own * near_.regression.row(place).cwiseAbs().transpose();
    }
    term_errors_ *= kSafety;
    residual_error_ = kSafety * error;
    least_rss = std::max(fit.rss - residual_error_ * residual_error_, 0.0);
    most_rss = fit.rss + residual_error_ * residual_error_;
  }

  double most_gain(Index term) const {
    const double pull = std::abs(near_.pull[term]) + term_errors_[term] * residual_error_;
    const double novelty = near_.novelty[term] - term_errors_[term] * term_errors_[term];
    return novelty > 0 ? std::min(pull * pull / novelty, most_rss) : most_rss;
  }

  double least_rss;
  double most_rss;

 private:
  Neighbours near_;
  Vector term_errors_;
  double residual_error_;
};

}  // namespace

void prove_choice(const SubsetFit& fit, const Target& target, const Criterion& criterion,
                  const LeastSquares& problem, double least_floor, double most_floor) {
  const BoundedFit chosen(fit, target, problem);
  const auto require_dearer = [&](double least_loss, double price) {
    const double base = least_loss < 0 ? chosen.least_rss + least_floor : chosen.most_rss + most_floor;
    if (price == std::numeric_limits<double>::infinity()) return;
    if (!(criterion.evidence * std::log1p(least_loss / base) + price > 0)) {
      throw CoarseFactor("which terms are worth their price");
    }
  };
  Indices others;
  for (Index term = 0; term < target.terms.count(); ++term) {
    if (!std::ranges::binary_search(fit.subset, term)) others.push_back(term);
  }
  if (fit.size() < criterion.most_terms) {
    for (const Index term : others) require_dearer(-chosen.most_gain(term), criterion.prices[term]);
  }
  for (const Index dropped : fit.subset) {
    if (criterion.kept[dropped]) continue;
    Indices rest = fit.subset;
    std::erase(rest, dropped);
    const BoundedFit smaller(SubsetFit(target, std::move(rest)), target, problem);
    const double least_loss = smaller.least_rss - chosen.most_rss;
    require_dearer(least_loss, -criterion.prices[dropped]);
    for (const Index term : others) {
      require_dearer(least_loss - smaller.most_gain(term),
                     criterion.prices[term] - criterion.prices[dropped]);
    }
  }
}

}  // namespace fastsindy::selection
