#include "simulate/symplectic.hpp"

#include "simulate/watchdog.hpp"

namespace fastsindy {
namespace {

// The times position × step. Whole numbers keep them free of drift.
class StepGrid {
 public:
  StepGrid(double duration, double longest) : duration_(duration), longest_(longest), step_(longest) {}

  double step() const { return step_; }
  double time(Index ahead = 0) const { return static_cast<double>(position_ + ahead) * step_; }

  // Returns false once the step no longer moves time.
  bool halve() {
    if (position_ > kFinestPosition || step_ < kShortestStep * longest_) return false;
    step_ /= 2;
    position_ *= 2;
    may_lengthen_ = may_lengthen_ || duration_ - time() > kMostFixedSteps * step_;
    return true;
  }

  // `error` is that of the step just taken, in units of the tolerance.
  void advance(double error) {
    ++position_;
    if (!may_lengthen_ || error > kIdleError || position_ % 2 != 0 || step_ == longest_) return;
    step_ *= 2;
    position_ /= 2;
  }

 private:
  static constexpr Index kFinestPosition = 1'000'000'000'000'000;
  static constexpr double kShortestStep = 1e-60;
  static constexpr double kMostFixedSteps = 4e6;
  static constexpr double kIdleError = 1e-4;  // a hundredth of what would let twice the step pass

  double duration_;
  double longest_;
  double step_;
  Index position_ = 0;
  bool may_lengthen_ = false;
};

}  // namespace

Arrival follow_flow(GaussStepper& stepper, const VectorView& times, double longest_step, double* path,
                    Execution& execution) {
  constexpr Index kStepsPerCheckpoint = 64;
  constexpr double kSameTime = 1e-15;
  const Index states = stepper.state().size();
  const double duration = times[times.size() - 1];
  const double spacing = duration / static_cast<double>(times.size() - 1);
  StepGrid grid(duration, spacing / std::max(std::ceil(spacing / longest_step - 1e-6), 1.0));
  Watchdog watchdog(duration, states);
  Index row = 1;
  for (Index attempts = 0; row < times.size() && !watchdog.stalled(); ++attempts) {
    if (attempts % kStepsPerCheckpoint == 0) execution.checkpoint();
    const double miss = times[row] - grid.time(1);
    const bool aside = miss < -kSameTime * times[row];
    const double error = stepper.attempt(grid.time(), aside ? times[row] - grid.time() : grid.step());
    if (!(error <= 1)) {
      if (grid.halve()) continue;
      break;
    }
    if (miss <= kSameTime * times[row]) stepper.write_end(path + states * row++);
    if (aside) continue;
    stepper.accept();
    grid.advance(error);
    watchdog.record(grid.time(), stepper.state().abs().maxCoeff());
  }
  return {row, grid.time()};
}

}  // namespace fastsindy
