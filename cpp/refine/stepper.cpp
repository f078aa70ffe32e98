#include "refine/stepper.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace fastsindy {
namespace {

constexpr std::array kStageTimes = {0.0, 1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1.0, 1.0};
constexpr std::array<std::array<double, 6>, 7> kStageWeights = {{
    {},
    {1.0 / 5},
    {3.0 / 40, 9.0 / 40},
    {44.0 / 45, -56.0 / 15, 32.0 / 9},
    {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
    {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
    {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84},
}};
constexpr std::array kErrorWeights = {71.0 / 57600,      0.0,        -71.0 / 16695, 71.0 / 1920,
                                      -17253.0 / 339200, 22.0 / 525, -1.0 / 40};

constexpr double kShortestStep = 1e-14;  // of the interval between two samples
constexpr double kRunawayShare = 5e-3;   // of the limits: out there, needing many steps is no stiffness
constexpr double kSamplesOfCredit = 30;  // lets a run spend its steps unevenly

bool lie_within(const Motion::Places& places, Index rows, Index columns) {
  return std::all_of(places.begin(), places.end(), [&](const auto& place) {
    return place[0] >= 0 && place[0] < rows && place[1] >= 0 && place[1] < columns;
  });
}

}  // namespace

Stepper::Stepper(const Motion& motion, const Track& track, bool sensitive, Execution& execution)
    : motion_(motion),
      track_(track),
      execution_(execution),
      sensitive_(sensitive),
      width_(sensitive ? round_up(1 + track.states() + motion.coefficients, kLanes) : 1),
      point_(motion.field),
      values_(motion.field.equations()),
      now_(Vector::Zero(round_up(track.states() * width_, kLanes))),
      trial_(now_),
      rates_(Matrix::Zero(now_.size(), kStages)) {
  const Index states = track.states();
  if (motion.field.variables() != states + track.inputs() + 1 ||
      values_.size() != states + std::ssize(motion.slopes) + std::ssize(motion.effects) ||
      !lie_within(motion.slopes, states, states) ||
      !lie_within(motion.effects, states, motion.coefficients) || track.limits.size() != states ||
      track.x.columns > states) {
    throw std::invalid_argument("the motion does not go with the track");
  }
}

void Stepper::start(Index row, const double* state) {
  row_ = row;
  step_ = 0;
  steps_left_ = kSamplesOfCredit * motion_.most_steps;
  now_.setZero();
  for (Index i = 0; i < track_.states(); ++i) {
    now_[i * width_] = state[i];
    if (sensitive_) now_[i * width_ + 1 + i] = track_.spreads[i];
  }
}

Fate Stepper::advance() {
  if (track_.steps.present()) {
    if (const Fate fate = integrate(track_.steps(row_, 0)); fate != Fate::kGoing) return fate;
  } else {
    evaluate(0, now_.data(), trial_.data());
    now_.swap(trial_);
    if (escaped(1)) return Fate::kDiverged;
  }
  ++row_;
  return Fate::kGoing;
}

bool Stepper::escaped(double share) const {
  for (Index i = 0; i < track_.states(); ++i) {
    if (!(std::abs(*state(i)) <= share * track_.limits[i])) return true;
  }
  return false;
}

// A state that decays to 0, as the level of a draining tank does, may leave a domain only by rounding.
bool Stepper::touches_zero() const {
  for (Index i = 0; i < track_.states(); ++i) {
    if (std::abs(*state(i)) <= motion_.tolerance * track_.spreads[i]) return true;
  }
  return false;
}

Fate Stepper::integrate(double interval) {
  if (step_ == 0) {
    evaluate(0, now_.data(), rates_.data());
    step_ = interval;
  }
  steps_left_ += motion_.most_steps;
  for (double offset = 0; offset < interval;) {
    if (--steps_left_ < 0) return escaped(kRunawayShare) ? Fate::kDiverged : Fate::kStuck;
    const bool last = 1.05 * step_ >= interval - offset;
    const double step = last ? interval - offset : step_;
    const double error = try_step(offset, step);
    if (!(error <= 1) && step <= 2 * kShortestStep * interval) {
      return std::isnan(error) && touches_zero() ? Fate::kStuck : Fate::kDiverged;
    }
    const double factor = error < 1e-4 ? 5 : error < 1e4 ? 0.85 * std::pow(error, -0.2) : 0.1;
    if (error <= 1) {
      now_.swap(trial_);
      rates_.col(0) = rates_.col(kStages - 1);
      if (escaped(1)) return Fate::kDiverged;
      offset = last ? interval : offset + step;
      if (step < step_ && factor >= 1) continue;  // cut short by the sample, so it says nothing new
    }
    step_ = std::max(step * factor, kShortestStep * interval);
  }
  return Fate::kGoing;
}

double Stepper::try_step(double offset, double step) {
  const Index size = now_.size();
  const double* const now = now_.data();
  double* const rates = rates_.data();
  double* const trial = trial_.data();
  for (int stage = 1; stage < kStages; ++stage) {
    for (Index i = 0; i < size; i += kLanes) {
      Pack rate = Pack::all(0);
      for (int k = 0; k < stage; ++k) {
        rate = multiply_add(Pack::all(kStageWeights[stage][k]), Pack::load(rates + k * size + i), rate);
      }
      multiply_add(Pack::all(step), rate, Pack::load(now + i)).store(trial + i);
    }
    evaluate(offset + kStageTimes[stage] * step, trial, rates + stage * size);
  }
  double largest = 0;
  for (Index i = 0; i < track_.states(); ++i) {
    double error = 0;
    for (int k = 0; k < kStages; ++k) error += kErrorWeights[k] * rates_(i * width_, k);
    if (!std::isfinite(error)) return std::numeric_limits<double>::quiet_NaN();
    largest = std::max(largest, std::abs(error) / track_.spreads[i]);
  }
  return largest * step / motion_.tolerance;
}

void Stepper::evaluate(double offset, const double* from, double* out) {
  if (++evaluations_ % 256 == 0) execution_.checkpoint();
  const Index states = track_.states();
  for (Index i = 0; i < states; ++i) point_.set(i, from[i * width_]);
  for (Index j = 0; j < track_.inputs(); ++j) {
    double input = 0;
    for (Index power = 0; power < 4; ++power) input = input * offset + track_.cubics(row_, 4 * j + power);
    point_.set(states + j, input);
  }
  point_.set(states + track_.inputs(), track_.times(row_, 0) + offset);
  point_.evaluate(values_.data());
  if (sensitive_) {
    const double* value = values_.data() + states;
    std::fill_n(out, states * width_, 0.0);
    for (const auto& [i, j] : motion_.slopes) {
      const Pack slope = Pack::all(*value++);
      for (Index k = 0; k < width_; k += kLanes) {
        double* const sum = out + i * width_ + k;
        multiply_add(slope, Pack::load(from + j * width_ + k), Pack::load(sum)).store(sum);
      }
    }
    for (const auto& [i, k] : motion_.effects) out[i * width_ + 1 + states + k] += *value++;
  }
  for (Index i = 0; i < states; ++i) out[i * width_] = values_[i];
}

}  // namespace fastsindy
