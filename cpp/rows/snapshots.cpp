#include "rows/snapshots.hpp"

#include <stdexcept>

namespace fastsindy {

void check_variables(const Program& program, const std::vector<Segment>& segments, int order,
                     Stencil stencil) {
  if (segments.empty() || order < 1 || order > 2)
    throw std::invalid_argument("expected segments, of order 1 or 2");
  const Index states = segments.front().x.columns;
  for (const Segment& segment : segments) {
    const bool has_velocity =
        segment.velocity.present() ? segment.velocity.columns == states : stencil.present();
    if (segment.x.columns != states || order * states + segment.u.columns + 1 != program.variables() ||
        (order == 2 && !has_velocity)) {
      throw std::invalid_argument("a segment does not hold the variables of the terms");
    }
  }
}

Snapshots::Snapshots(const Program& program, Index states, int order, Stencil stencil, Index capacity)
    : program_(program),
      states_(states),
      order_(order),
      uses_time_(program.uses(program.variables() - 1)),
      slots_(capacity, program.slots()) {
  if (stencil.present()) window_.emplace(stencil, states, capacity);
}

void Snapshots::load(const Segment& segment, Index first, Index count, Index at) {
  const Index stride = slots_.stride();
  if (window_) {
    window_->load(segment, first, count);
    window_->copy_states(slots_.column(0) + at, stride);
  } else {
    segment.x.copy_rows(first, count, slots_.column(0) + at, stride);
  }
  if (order_ == 2) {
    double* velocities = slots_.column(states_) + at;
    if (segment.velocity.present()) {
      segment.velocity.copy_rows(first, count, velocities, stride);
    } else {
      window().differentiate(1, velocities, stride);
    }
  }
  segment.u.copy_rows(first, count, slots_.column(order_ * states_) + at, stride);
  if (!uses_time_) return;
  double* time = slots_.column(program_.variables() - 1) + at;
  if (segment.times.present()) {
    segment.times.copy_rows(first, count, time, stride);
    Eigen::ArrayXd::Map(time, count) += segment.start - segment.times(0, 0);
  } else {
    for (Index i = 0; i < count; ++i) time[i] = segment.start + static_cast<double>(first + i) * segment.step;
  }
}

}  // namespace fastsindy
