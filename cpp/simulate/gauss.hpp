// One step of Gauss–Legendre collocation, which is symplectic for every Hamiltonian, separable or not.
#pragma once

#include "simulate/inputs.hpp"
#include "simulate/vector_field.hpp"

namespace fastsindy {

inline constexpr int kGaussStages = 6;  // for order 12
// The stages and then both ends of the step, which the field's program evaluates side by side.
inline constexpr int kGaussPoints = kGaussStages + 2;

struct GaussRule {
  Eigen::Array<double, kGaussPoints, 1> nodes;
  Eigen::Array<double, kGaussStages, 1> weights;
  // Butcher's a_ij / b_j. The step is symplectic if shares(i, j) + shares(j, i) is 1, which unlike the same
  // condition on a and b can hold exactly in floating point.
  Eigen::Array<double, kGaussPoints, kGaussStages> shares;
  // From the slopes at the stages to their polynomial's value at each point.
  Eigen::Matrix<double, kGaussPoints, kGaussStages> values;
};

struct Tolerances {
  double relative;  // to the largest size that each state has had
  double absolute;
};

class GaussStepper {
 public:
  // The field's variables are the positions, the momenta, the inputs and time. It must outlive this.
  GaussStepper(const VectorField& field, const GaussRule& rule, Inputs inputs, double start,
               Tolerances tolerances, const VectorView& state);

  // Solves for a step from the current state at `time`, counted from `start`. Returns its error in units of
  // the tolerance, or infinity. The error is that of the collocation polynomial, of order 7: a generous bound
  // on the step's own wherever the field is smooth, and a fair estimate at a kink.
  double attempt(double time, double step);

  // Where the last attempt leads.
  void write_end(double* out) const { Eigen::ArrayXd::Map(out, state_.size()) = state_ + (change_ + carry_); }
  // Makes that the current state.
  void accept();

  const Eigen::ArrayXd& state() const { return state_; }
  // Whether the last attempt met a derivative that is not finite.
  bool left_domain() const { return left_domain_; }

 private:
  using Points = Eigen::Array<double, kGaussPoints, 1>;

  void set_drivers(double time, double step);
  void evaluate();
  double correct(double step);
  void update_sizes();

  const VectorField& field_;
  GaussRule rule_;
  Inputs inputs_;
  double start_;
  Tolerances tolerances_;
  Eigen::ArrayXd state_;
  Eigen::ArrayXd carry_;  // what rounding has lost of the state so far
  Eigen::ArrayXd change_;
  Eigen::ArrayXd peaks_;  // the largest size of each state
  Eigen::ArrayXd sizes_;  // the same with the attempt, and with the absolute tolerance folded in
  Eigen::ArrayXd slope_;  // at the current state
  Eigen::ArrayXd input_values_;
  Eigen::Array<double, kGaussPoints, Eigen::Dynamic> offsets_;  // of each point from the state
  Block slots_;
  Block slopes_;
  bool left_domain_ = false;
};

}  // namespace fastsindy
