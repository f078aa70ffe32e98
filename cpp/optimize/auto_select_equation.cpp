#include "optimize/auto_select_equation.hpp"

#include <limits>
#include <map>

#include "optimize/auto_select_proof.hpp"

namespace fastsindy::selection {
namespace {

// No model of measured data is exact, so a million rows would make every term significant. With this cap, a
// term has to explain about 2% of what is left.
constexpr double kMostEvidence = 1000;
constexpr double kLeastEvidence = 50;
constexpr double kRounding = 1e-6;          // a residual this small, as a share of the target, counts as none
constexpr double kLargestMisfit = 2.5e-5;   // of the squared residual, that is put down to smooth errors
constexpr Index kMostDenoisedTerms = 1000;  // denoising takes cubic time

// A term pays for being picked out of all those that are no more complex, and extra if it is not linear.
Vector prices_of(const std::vector<int>& complexity) {
  std::map<int, double> by_complexity;
  for (const int level : complexity) ++by_complexity[level];
  double rivals = 0;
  for (auto& [level, value] : by_complexity) {
    rivals += value;
    value = 8 + 3 * std::log(4 + rivals) + (level > 1 ? 5 : 0);
  }
  Vector prices(std::ssize(complexity));
  for (Index i = 0; i < prices.size(); ++i) prices[i] = by_complexity[complexity[i]];
  return prices;
}

Criterion criterion_of(const Equation& equation, const Evidence& evidence) {
  Criterion criterion{};
  const auto rows = static_cast<double>(evidence.rows);
  criterion.evidence =
      std::clamp(evidence.independent_rows, std::min(kLeastEvidence, 2.5 * rows), kMostEvidence);
  criterion.most_terms = std::max<Index>(evidence.rows / 2, 1);
  criterion.kept.resize(std::ssize(equation.variables));
  for (Index i = 0; i < criterion.kept.size(); ++i) {
    criterion.complexity.push_back(evidence.complexity[equation.variables[i].term]);
    criterion.kept[i] = equation.variables[i].kept;
  }
  criterion.prices = prices_of(criterion.complexity);
  return criterion;
}

}  // namespace

Candidates::Candidates(const Equation& equation, const Evidence& evidence)
    : terms(*equation.problem.triangle) {
  if (evidence.noise_r.size() == 0 || terms.count() == 0 || terms.count() > kMostDenoisedTerms) return;
  noise = noise_of_terms(equation, evidence);
  denoised.emplace(terms, noise);
}

Choice::Choice(const Equation& equation, const Candidates& candidates, const Problem& problem,
               const Evidence& evidence, Execution& execution)
    : equation_(equation),
      execution_(execution),
      truncation_(evidence.truncation[equation.target]),
      smooth_(evidence.smooth[equation.target]),
      plain_(candidates.terms, equation.problem.y, std::pow(equation.problem.residual, 2)),
      criterion_(criterion_of(equation, evidence)),
      fit_(plain_, criterion_.smallest()) {
  criterion_.floor = floor_at(plain_.least_rss);
  const TargetNoise noise =
      candidates.denoised ? noise_of_target(equation, problem, evidence) : TargetNoise{};
  // Too little is known of a target that is mostly noise to take the noise off.
  if (candidates.denoised && noise.power < 0.5) {
    // The corrected residual can vanish by chance, so the floor stands in for the noise that was taken off.
    // How much of that the terms carry depends on their coefficients, which a first search finds.
    const Target& signal = denoised_.emplace(candidates.denoised->target(plain_, noise));
    criterion_.floor += 0.15 * noise.power;
    const SubsetFit pilot = search(signal, criterion_, execution);
    Vector carried = Vector::Zero(candidates.noise.rows());
    for (Index i = 0; i < pilot.size(); ++i)
      carried += pilot.coefficients[i] * candidates.noise.col(pilot.subset[i]);
    criterion_.floor += carried.squaredNorm() + signal.least_rss;
  }
  SubsetFit found = search(searched(), criterion_, execution);
  // A short record is credited with more evidence than it has, so that it can afford a whole law. That law
  // must then beat the empty model on the rows that there are.
  const auto rows = static_cast<double>(evidence.rows);
  if (criterion_.evidence > rows) {
    const double price = criterion_.price(found.subset) - criterion_.price(fit_.subset);
    if (rows * std::log(fit_.rss / SubsetFit(plain_, found.subset).rss) < 9 + 0.3 * price) return;
  }
  fit_ = std::move(found);
}

// Errors that are functions of the state, such as a stencil's or an integrator's, do not average out over the
// rows. The floor keeps terms from being bought to fit them.
double Choice::floor_at(double full_rss) const {
  const double systematic =
      truncation_ * truncation_ / 8 + (smooth_ ? 0.4 * std::min(full_rss, kLargestMisfit) : 0);
  return kRounding * kRounding + criterion_.evidence * systematic;
}

void Choice::forbid(Index variable) {
  criterion_.prices[variable] = std::numeric_limits<double>::infinity();
  fit_ = search(searched(), criterion_, execution_);
}

void Choice::prove() const {
  const LeastSquares& problem = equation_.problem;
  if (problem.is_exact()) return;
  if (denoised_) throw CoarseFactor("what is left of the terms without their noise");
  const double slack = std::pow(problem.noise_at(equation_.full_fit), 2);
  prove_choice(fit_, plain_, criterion_, problem, floor_at(std::max(plain_.least_rss - slack, 0.0)),
               floor_at(plain_.least_rss + slack));
}

std::vector<SubsetFit> Choice::path() const {
  std::vector<SubsetFit> fits =
      path_through(SubsetFit(searched(), fit_.subset), searched(), criterion_, execution_);
  for (SubsetFit& fit : fits) fit = SubsetFit(plain_, fit.subset);
  return fits;
}

}  // namespace fastsindy::selection
