#include "simulate/flow.hpp"

namespace fastsindy {
namespace {

constexpr double kLargestValue = 1e200;
// In units of the solver's tolerance: wide enough that a step which meets the tolerance cannot jump it.
constexpr double kBandWidth = 16;
constexpr double kGripWidth = 4;  // in bands
constexpr double kHoldingTolerance = 1e-7;

// The largest magnitude, or NaN.
double largest_of(const double* values, Index count) {
  double largest = 0;
  for (Index i = 0; i < count; ++i) {
    if (std::isnan(values[i])) return values[i];
    largest = std::max(largest, std::abs(values[i]));
  }
  return largest;
}

double side_of(double distance) { return distance == 0 ? 0 : distance / std::abs(distance); }

struct Switch {
  double value;
  bool attracts = false;  // whether it draws the state to its surface
};

// The switch for a state at `position` in (-1, 1) across the band, where rate(switch) is its speed across.
// On an attracting surface it is the one that brings the rate nearest to 0, by false position, whose first
// guess is exact when the model is linear in the switch.
template <class Rate>
Switch solve_switch(const Rate& rate, double position) {
  struct Point {
    double value;
    double rate;
  };
  Point low{-1, rate(-1)};
  Point high{1, rate(1)};
  const double range = low.rate - high.rate;
  // A switch that acts through another state, as a relay does, gets a ramp, which lets that state settle.
  if (range == 0) return {position};
  if (!(range > 0)) return {side_of(position)};
  if (low.rate <= 0 || high.rate >= 0) return {low.rate <= 0 ? -1.0 : 1.0, true};
  constexpr int kMostGuesses = 100;
  Point guess{};
  for (int round = 0; round < kMostGuesses; ++round) {
    guess.value = (low.value * high.rate - high.value * low.rate) / (high.rate - low.rate);
    guess.rate = rate(guess.value);
    if (!(std::abs(guess.rate) > 1e-13 * range)) break;
    (guess.rate > 0 ? low : high) = guess;
  }
  return {guess.value, true};
}

}  // namespace

Flow::Flow(const VectorField& field, const VectorField* surfaces, Index input_count, Inputs inputs,
           const FlowSettings& settings)
    : states_(field.equations()),
      inputs_(std::move(inputs)),
      settings_(settings),
      field_(field),
      variables_(states_ + input_count + 1),
      watchdog_(settings.duration, states_) {
  const Index switches = field.variables() - variables_.size();
  const Index described =
      surfaces != nullptr && surfaces->variables() == variables_.size() ? surfaces->equations() : 0;
  if (described != switches * (1 + variables_.size()))
    throw std::invalid_argument("expected a surface for each switch");
  geometry_.resize(1 + variables_.size(), switches);
  bands_.resize(switches);
  grips_.setZero(switches);
  if (switches > 0) surfaces_.emplace(*surfaces);
}

void Flow::derivative(double time, const double* state, double* out) {
  const double largest = largest_of(state, states_);
  const bool ordinary = largest <= kLargestValue;
  // A refusal throws the next states far out.
  watchdog_.record(time, calls_since_refusal_++ > states_ + 2 ? largest : 0);
  if (watchdog_.stalled()) {
    if (++calls_since_stalled_ > 1000 * (states_ + 1)) throw std::overflow_error("the solver does not stop");
  } else if (ordinary && !watchdog_.wants_restart()) {
    if (evaluate(time, state, out)) return;
    // A state that decays to 0, such as the level of a draining tank, may undershoot by the tolerance.
    const Eigen::Map<const Eigen::ArrayXd> tried(state, states_);
    const Vector snapped = (tried.abs() < kBandWidth * settings_.atol).select(0, tried);
    if (evaluate(time, snapped.data(), out)) return;
    left_domain_ = left_domain_ || !std::isfinite(largest_of(out, states_));
  }
  calls_since_refusal_ = 0;
  refusal_ = std::abs(refusal_) < 1e50 * kLeastRefusal ? -1.9 * refusal_ : kLeastRefusal;
  std::fill_n(out, size(), refusal_);
}

bool Flow::evaluate(double time, const double* state, double* out) {
  std::copy_n(state, states_, variables_.data());
  if (inputs_) inputs_(std::clamp(time, 0.0, settings_.duration), variables_.data() + states_);
  variables_[variables_.size() - 1] = settings_.start + time;
  field_.set(0, variables_.data(), variables_.size());
  if (surfaces_) {
    surfaces_->set(0, variables_.data(), variables_.size());
    surfaces_->evaluate(geometry_.data());
    set_switches(time, out);
  }
  field_.evaluate(out);
  if (surfaces_) out[states_] = holding_ * settings_.atol / (kHoldingTolerance * settings_.longest_step);
  return largest_of(out, states_) <= kLargestValue;
}

void Flow::set_switches(double time, double* scratch) {
  near_.clear();
  holding_ = 0;
  for (Index i = 0; i < geometry_.cols(); ++i) {
    double tolerance = 0;
    for (Index j = 0; j < states_; ++j) {
      tolerance +=
          std::abs(geometry_(1 + j, i)) * (settings_.atol + settings_.rtol * std::abs(variables_[j]));
    }
    field_.set(variables_.size() + i, side_of(geometry_(0, i)));
    bands_[i] = kBandWidth * tolerance;
    if (std::abs(geometry_(0, i)) < std::max(bands_[i], grips_[i])) {
      near_.push_back(i);
    } else {
      grips_[i] = 0;
    }
  }
  if (!near_.empty()) slide(time, scratch);
}

// Solves for the switches one at a time, and sweeps again while they change each other.
void Flow::slide(double time, double* scratch) {
  constexpr int kMostSweeps = 200;
  const Vector driver_rates = rates_of_drivers(time);
  const Eigen::Map<const Vector> velocity(scratch, states_);
  // Where several can share a load, a start from sign(s) would make their shares jump with the noise in s.
  Vector switches = Vector::Zero(geometry_.cols());
  for (const Index i : near_) field_.set(variables_.size() + i, 0);
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    double change = 0;
    holding_ = 0;
    for (const Index i : near_) {
      const auto surface = geometry_.col(i);
      // The second part draws the state to the middle of the band, as gently as the longest step allows.
      const double drift =
          surface.tail(driver_rates.size()).dot(driver_rates) + surface[0] / settings_.longest_step;
      const auto rate_at = [&](double value) {
        field_.set(variables_.size() + i, value);
        field_.evaluate(scratch);
        return surface.segment(1, states_).dot(velocity) + drift;
      };
      const auto [value, attracts] = solve_switch(rate_at, std::clamp(surface[0] / bands_[i], -1.0, 1.0));
      change = std::max(change, std::abs(value - switches[i]));
      if (attracts) holding_ += (1 - value * value) / static_cast<double>(i + 1);  // continuous at the slip
      if (attracts && grips_[i] == 0 && !after_refusal()) grips_[i] = kGripWidth * bands_[i];
      switches[i] = value;
      field_.set(variables_.size() + i, value);
    }
    if (near_.size() == 1 || change < 1e-15) return;
  }
}

// The time derivatives of the inputs and of time itself.
Vector Flow::rates_of_drivers(double time) {
  const Index inputs = variables_.size() - states_ - 1;
  Vector rates = Vector::Unit(inputs + 1, inputs);
  if (geometry_.middleRows(1 + states_, inputs).isZero(0)) return rates;
  const double reach = 1e-3 * settings_.longest_step;
  const double middle = std::clamp(time, reach, settings_.duration - reach);
  Vector before(inputs);
  inputs_(middle - reach, before.data());
  inputs_(middle + reach, rates.data());
  rates.head(inputs) = (rates.head(inputs) - before) / (2 * reach);
  return rates;
}

}  // namespace fastsindy
