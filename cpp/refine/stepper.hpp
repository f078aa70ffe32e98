// Follows a model from sample to sample, together with its sensitivities to the start and the coefficients.
#pragma once

#include <array>
#include <cstdint>

#include "simulate/vector_field.hpp"

namespace fastsindy {

// The field's variables are the states, the inputs and time. Its equations are the right-hand side of each
// state, and then one derivative of a right-hand side for each of `slopes` and of `effects`.
struct Motion {
  using Places = std::vector<std::array<Index, 2>>;

  const VectorField& field;
  Places slopes;   // (right-hand side, state)
  Places effects;  // (right-hand side, coefficient)
  Index coefficients = 0;
  double tolerance = 0;   // of one step, as a share of each state's spread
  double most_steps = 0;  // for each sample, on average
};

// Measured stretches, end to end. Every table has a row for each sample.
struct Track {
  Table x;         // the leading states
  Table times;     // as the terms see them
  Table steps;     // to the next sample; absent for a map
  Table cubics;    // for each input, its polynomial in the time since the sample, highest power first
  Vector limits;   // of every state: a run that goes further from 0 has diverged
  Vector spreads;  // of every state, positive

  Index states() const { return spreads.size(); }
  Index inputs() const { return cubics.columns / 4; }
};

enum class Fate : std::uint8_t {
  kGoing,
  kDiverged,  // it passed a limit, moves ever faster on its way there, or met a pole or a domain's edge
  kStuck,     // this method cannot go on, but a stiff one may
};

// Dormand and Prince's explicit 5(4) pair. The sensitivities take the states' steps, so they are the exact
// derivatives of the computed path.
class Stepper {
 public:
  // Throws std::invalid_argument unless the motion and the track go together. Both must outlive it.
  Stepper(const Motion& motion, const Track& track, bool sensitive, Execution& execution);

  void start(Index row, const double* state);
  Fate advance();

  // The state and then, if sensitive, its derivatives by each starting state in units of that state's spread,
  // and by each coefficient.
  const double* state(Index i) const { return now_.data() + i * width_; }

 private:
  static constexpr int kStages = 7;

  bool escaped(double share) const;
  bool touches_zero() const;
  Fate integrate(double interval);
  // Fills `trial_` and returns its error in units of the tolerance, or NaN.
  double try_step(double offset, double step);
  void evaluate(double offset, const double* from, double* out);

  const Motion& motion_;
  const Track& track_;
  Execution& execution_;
  bool sensitive_;
  Index width_;
  FieldPoint point_;
  Vector values_;  // of the field's equations
  Vector now_;     // a row of `width_` for each state
  Vector trial_;
  Matrix rates_;  // a column for each stage
  Index row_ = 0;
  double step_ = 0;  // the next one to try; 0 at the start
  double steps_left_ = 0;
  unsigned evaluations_ = 0;
};

}  // namespace fastsindy
