#include "simulate/gauss.hpp"

#include <limits>

namespace fastsindy {
namespace {

constexpr int kStepStart = kGaussStages;
constexpr int kStepEnd = kGaussStages + 1;
constexpr int kMostCorrections = 40;
constexpr double kSettled = 2e-17;  // of a state's size: far enough below rounding to leave no drift
constexpr double kRoundingNoise = 1e-13;
// A state that starts from 0 or holds only rounding noise has no size of its own. It borrows this share of
// the largest position or momentum.
constexpr double kBorrowedSize = 1e-6;
constexpr double kLeastBorrowedTolerance = 1e-15;

}  // namespace

GaussStepper::GaussStepper(const VectorField& field, const GaussRule& rule, Inputs inputs, double start,
                           Tolerances tolerances, const VectorView& state)
    : field_(field),
      rule_(rule),
      inputs_(std::move(inputs)),
      start_(start),
      tolerances_(tolerances),
      state_(state),
      carry_(Eigen::ArrayXd::Zero(state.size())),
      change_(carry_),
      peaks_(state_.abs()),
      sizes_(peaks_),
      slope_(carry_),
      offsets_(kGaussPoints, state.size()),
      slots_(kGaussPoints, field.slots()),
      slopes_(kGaussPoints, state.size()) {
  const Index input_count = field.variables() - 1 - state.size();
  if (state.size() != field.equations() || state.size() % 2 != 0 || input_count < 0 ||
      (input_count > 0) != static_cast<bool>(inputs_)) {
    throw std::invalid_argument("expected positions, momenta and inputs that suit the field");
  }
  input_values_.resize(input_count);
}

double GaussStepper::attempt(double time, double step) {
  set_drivers(time, step);
  change_.setZero();
  update_sizes();
  for (Index j = 0; j < state_.size(); ++j) offsets_.col(j) = step * slope_[j] * rule_.nodes;
  // Positions and momenta take turns to improve, so progress is judged over two corrections.
  double before_last = HUGE_VAL;
  double last = HUGE_VAL;
  double correction = HUGE_VAL;
  for (int round = 0; round < kMostCorrections; ++round) {
    evaluate();
    before_last = std::exchange(last, correction);
    correction = correct(step);
    left_domain_ = !std::isfinite(correction);
    if (left_domain_) return HUGE_VAL;
    if (correction <= kSettled) break;
    if (correction >= before_last && (correction < kRoundingNoise || round >= kMostCorrections / 4)) break;
  }
  change_ = offsets_.row(kStepEnd).transpose();
  update_sizes();
  double error = 10 * correction;
  for (Index j = 0; j < state_.size(); ++j) {
    const Eigen::Map<const Points> slopes(slopes_.column(j));
    const Points defects = slopes - (rule_.values * slopes.head<kGaussStages>().matrix()).array();
    left_domain_ = left_domain_ || !std::isfinite(defects[kStepStart] + defects[kStepEnd]);
    error = std::max(error, step * defects.tail<2>().abs().maxCoeff() / sizes_[j]);
  }
  return left_domain_ ? HUGE_VAL : error / tolerances_.relative;
}

void GaussStepper::accept() {
  for (Index j = 0; j < state_.size(); ++j) {
    const double change = change_[j] + carry_[j];
    const double before = std::exchange(state_[j], state_[j] + change);
    carry_[j] = change - (state_[j] - before);
    slope_[j] = slopes_.column(j)[kStepEnd];
  }
  peaks_ = peaks_.max(state_.abs());
}

void GaussStepper::set_drivers(double time, double step) {
  Points::Map(slots_.column(field_.variables() - 1)) = start_ + (time + step * rule_.nodes);
  for (Index point = 0; inputs_ && point < kGaussPoints; ++point) {
    inputs_(time + step * rule_.nodes[point], input_values_.data());
    for (Index j = 0; j < input_values_.size(); ++j)
      slots_.column(state_.size() + j)[point] = input_values_[j];
  }
}

void GaussStepper::evaluate() {
  for (Index j = 0; j < state_.size(); ++j) {
    Points::Map(slots_.column(j)) = state_[j] + (offsets_.col(j) + carry_[j]);
  }
  field_.evaluate(slots_, kGaussPoints, slopes_);
}

// One fixed-point iteration. Returns how far it moved the points, as a share of the states' sizes.
double GaussStepper::correct(double step) {
  const Eigen::Array<double, kGaussStages, 1> weights = step * rule_.weights;
  Points largest = Points::Zero();
  Points total = Points::Zero();  // unlike a maximum, it never loses a NaN
  for (Index j = 0; j < state_.size(); ++j) {
    Points offsets = Points::Zero();
    for (int stage = 0; stage < kGaussStages; ++stage) {
      offsets += rule_.shares.col(stage) * (weights[stage] * slopes_.column(j)[stage]);
    }
    largest = largest.max((offsets - offsets_.col(j)).abs() / (sizes_[j] + offsets.abs()));
    total += offsets;
    offsets_.col(j) = offsets;
  }
  return std::isfinite(total.sum()) ? largest.maxCoeff() : HUGE_VAL;
}

void GaussStepper::update_sizes() {
  sizes_ = peaks_.max(change_.abs());
  const double borrowed = std::max(kBorrowedSize, kLeastBorrowedTolerance / tolerances_.relative);
  const Index half = state_.size() / 2;
  for (const Index first : {Index{0}, half}) {
    auto kind = sizes_.segment(first, half);
    kind = kind.max(borrowed * kind.maxCoeff());
  }
  sizes_ += tolerances_.absolute / tolerances_.relative + std::numeric_limits<double>::min();
}

}  // namespace fastsindy
