#include "rows/flow_map.hpp"

#include <stdexcept>
#include <utility>

namespace fastsindy {

class FlowMapRows::Reader final : public RowReader {
 public:
  Reader(const FlowMapRows& rows, Index capacity)
      : rows_(rows),
        states_(rows.targets()),
        time_(rows.program_.variables() - 1),
        last_(rows.rule_.nodes.size() - 1),
        slots_(capacity, rows.program_.slots()),
        guide_slots_(capacity, rows.guide_.slots()),
        starts_(capacity, time_ + 1),
        changes_(capacity, states_),
        steps_and_weights_(capacity, 2),
        slopes_(capacity, states_ * (last_ + 1)),
        out_(capacity, rows.terms() + states_) {
    for (Index j = 0; j < out_.columns(); ++j) columns_.push_back(out_.column(j));
  }

  std::span<double* const> read(Index first, Index count) override {
    count_ = count;
    rows_.numbering_.for_each_piece(first, count, [&](Index index, Index row, Index piece, Index at) {
      const Segment& segment = rows_.segments_[index];
      load(segment, segment.begin + row, piece, at);
    });
    for (Index j = 0; j < states_; ++j) column(changes_, j) -= column(starts_, j);
    find_slopes();
    const Index terms = rows_.terms();
    for (Index k = 0; k < terms; ++k) column(out_, k).setZero();
    for (Index node = 0; node <= last_; ++node) {
      place(node, slots_);
      rows_.program_.run(slots_, count);
      for (Index k = 0; k < terms; ++k) {
        column(out_, k) += rows_.rule_.weights[node] * column(slots_, rows_.program_.outputs()[k]);
      }
    }
    for (Index j = 0; j < states_; ++j) column(out_, terms + j) = column(changes_, j) / steps();
    if (rows_.segments_.front().weight.present()) {
      auto roots = column(steps_and_weights_, 1);
      for (double& weight : roots) weight = std::sqrt(weight);
      for (Index j = 0; j < out_.columns(); ++j) column(out_, j) *= roots;
    }
    return columns_;
  }

 private:
  using Column = Eigen::Map<Eigen::ArrayXd>;

  Column column(Block& block, Index j) const { return {block.column(j), count_}; }
  Column steps() { return column(steps_and_weights_, 0); }
  Column slope(Index node, Index state) { return column(slopes_, node * states_ + state); }

  // Leaves the ends of the steps in `changes_`.
  void load(const Segment& segment, Index first, Index count, Index at) {
    const bool paired = segment.target.present();
    segment.x.copy_rows(first, count, starts_.column(0) + at, starts_.stride());
    segment.u.copy_rows(first, count, starts_.column(states_) + at, starts_.stride());
    (paired ? segment.target : segment.x)
        .copy_rows(paired ? first : first + 1, count, changes_.column(0) + at, changes_.stride());
    segment.weight.copy_rows(first, count, steps_and_weights_.column(1) + at, 0);
    double* times = starts_.column(time_) + at;
    double* steps = steps_and_weights_.column(0) + at;
    const Table& given = segment.times;
    for (Index i = 0, row = first; i < count; ++i, ++row) {
      const double elapsed =
          given.present() ? given(row, 0) - given(0, 0) : static_cast<double>(row) * segment.step;
      times[i] = segment.start + elapsed;
      steps[i] = given.present() && !paired ? given(row + 1, 0) - given(row, 0) : segment.step;
    }
  }

  // The guide's derivative at every node.
  void find_slopes() {
    if (last_ == 1) return;
    evaluate_guide(0);
    evaluate_guide(last_);
    // The parabola through both ends that has the chord's mean, with which the path is Hermite's cubic.
    for (Index node = 1; node < last_; ++node) {
      const double c = rows_.rule_.nodes[node];
      for (Index j = 0; j < states_; ++j) {
        slope(node, j) = (1 - c) * (1 - 3 * c) * slope(0, j) + c * (3 * c - 2) * slope(last_, j) +
                         6 * c * (1 - c) * column(changes_, j) / steps();
      }
    }
    for (Index sweep = 0; sweep < rows_.sweeps(); ++sweep) {
      for (Index node = 1; node < last_; ++node) evaluate_guide(node);
    }
  }

  void evaluate_guide(Index node) {
    place(node, guide_slots_);
    rows_.guide_.run(guide_slots_, count_);
    for (Index j = 0; j < states_; ++j) {
      slope(node, j).setZero();
      for (Index k = 0; k < rows_.guide_.terms(); ++k) {
        const double coefficient = rows_.coefficients_(j, k);
        if (coefficient != 0) slope(node, j) += coefficient * column(guide_slots_, rows_.guide_.outputs()[k]);
      }
    }
  }

  // Sets the variables of a program to their values at a node.
  void place(Index node, Block& slots) {
    const double share = rows_.rule_.nodes[node];
    for (Index j = 0; j < states_; ++j) {
      Column state = column(slots, j);
      state.setZero();
      for (Index other = 0; other <= last_ && node > 0 && node < last_; ++other) {
        state += rows_.rule_.bends(node, other) * slope(other, j);
      }
      state = column(starts_, j) + (share * column(changes_, j) + steps() * state);
    }
    for (Index j = states_; j < time_; ++j) column(slots, j) = column(starts_, j);
    column(slots, time_) = column(starts_, time_) + share * steps();
  }

  const FlowMapRows& rows_;
  Index states_;
  Index time_;  // its place among the variables
  Index last_;  // node
  Index count_ = 0;
  Block slots_;
  Block guide_slots_;
  Block starts_;  // every variable
  Block changes_;
  Block steps_and_weights_;
  Block slopes_;
  Block out_;
  std::vector<double*> columns_;
};

FlowMapRows::FlowMapRows(const Program& program, std::vector<Segment> segments, PathRule rule,
                         const Program& guide, Matrix coefficients)
    : program_(program),
      segments_(std::move(segments)),
      rule_(std::move(rule)),
      guide_(guide),
      coefficients_(std::move(coefficients)) {
  check_variables(program, segments_, 1, {});
  const Index nodes = rule_.nodes.size();
  if (nodes < 2 || rule_.weights.size() != nodes || rule_.bends.rows() != nodes ||
      rule_.bends.cols() != nodes) {
    throw std::invalid_argument("expected a rule with two or more nodes");
  }
  if (guide.variables() != program.variables() || coefficients_.cols() != guide.terms() ||
      targets() != segments_.front().x.columns) {
    throw std::invalid_argument("the guide does not go with the terms");
  }
  for (const Segment& segment : segments_) {
    const bool paired = segment.target.present();
    if ((paired && segment.target.columns != targets()) ||
        segment.weight.present() != segments_.front().weight.present()) {
      throw std::invalid_argument("the segments' targets or weights do not match");
    }
    const Index end = paired ? segment.end : std::min(segment.end, segment.x.rows - 1);
    numbering_.append(std::max<Index>(end - segment.begin, 0));
  }
}

std::unique_ptr<RowReader> FlowMapRows::reader(Index capacity) const {
  return std::make_unique<Reader>(*this, capacity);
}

double FlowMapRows::operations_per_row() const {
  return static_cast<double>(8 * rule_.nodes.size() * (2 * program_.slots() + sweeps() * guide_.slots()));
}

}  // namespace fastsindy
