// The derivative that an ODE solver asks for, with inputs, sticking friction and a watch on its progress.
#pragma once

#include <optional>

#include "simulate/inputs.hpp"
#include "simulate/vector_field.hpp"
#include "simulate/watchdog.hpp"

namespace fastsindy {

struct FlowSettings {
  double start;  // the absolute time at which the simulation's own time is 0
  double duration;
  double longest_step;
  double rtol;
  double atol;
};

// The field's variables are the states, the inputs, time, and then one switch for each sign(s) in the
// model. `surfaces`, null without switches, has the same variables but for the switches. For
// each switch it gives s and then the derivatives of s by all its variables.
//
// A switch is sign(s), except within the solver's tolerance of a surface that attracts from both sides.
// There it takes the value in [-1, 1] that keeps the state on the surface: Filippov's sliding motion.
class Flow {
 public:
  // The fields must outlive it.
  Flow(const VectorField& field, const VectorField* surfaces, Index input_count, Inputs inputs,
       const FlowSettings& settings);

  // The length of the solver's state. With switches it has one more entry, which integrates their reserve:
  // a stuck state shows no motion, so nothing else would keep a step from jumping over the moment of slip.
  Index size() const { return states_ + (surfaces_ ? 1 : 0); }
  Watchdog& watchdog() { return watchdog_; }
  // Whether a state that the solver tried had no finite derivative.
  bool left_domain() const { return left_domain_; }

  // Where there is no finite derivative, and everywhere once the solver is to stop, gives huge values that
  // differ at each call. No corrector converges on them, so the solver shortens its step and in the end gives
  // up, with its last good state; NaN would pass its tests unnoticed. Throws std::overflow_error if it goes
  // on regardless.
  void derivative(double time, const double* state, double* out);

 private:
  static constexpr double kLeastRefusal = 1e210;

  // A refusal throws the next few trial states far out, so nothing is learnt from them.
  bool after_refusal() const { return calls_since_refusal_ <= size() + 3; }
  bool evaluate(double time, const double* state, double* out);
  void set_switches(double time, double* scratch);
  void slide(double time, double* scratch);
  Vector rates_of_drivers(double time);

  Index states_;
  Inputs inputs_;
  FlowSettings settings_;
  FieldPoint field_;
  std::optional<FieldPoint> surfaces_;
  Vector variables_;  // states, inputs and time
  Matrix geometry_;   // a column for each switch: s, then its gradient
  Vector bands_;      // for each switch, the |s| up to which the state is on its surface
  Vector grips_;      // the wider band of a surface once met, so that the state never chatters at an edge
  std::vector<Index> near_;  // the switches within tolerance of their surfaces
  double holding_ = 0;       // how far the switches that hold are from slipping
  Watchdog watchdog_;
  double refusal_ = kLeastRefusal;
  Index calls_since_refusal_ = 0;
  Index calls_since_stalled_ = 0;
  bool left_domain_ = false;
};

}  // namespace fastsindy
