#include "rows/pointwise.hpp"

#include <stdexcept>
#include <utility>

namespace fastsindy {

class PointwiseRows::Reader final : public RowReader {
 public:
  Reader(const PointwiseRows& rows, Index capacity)
      : rows_(rows),
        snapshots_(rows.program_, rows.segments_.front().x.columns, rows.order_, rows.stencil_, capacity),
        targets_(capacity, rows.targets() + 1) {
    columns_.reserve(rows.terms() + rows.targets());
    for (Index k = 0; k < rows.terms(); ++k) columns_.push_back(snapshots_.term(k));
    for (Index j = 0; j < rows.targets(); ++j) columns_.push_back(targets_.column(j));
  }

  std::span<double* const> read(Index first, Index count) override {
    double* weights = targets_.column(rows_.targets());
    const bool smooths = !rows_.stencil_.interpolates();
    rows_.numbering_.for_each_piece(first, count, [&](Index index, Index row, Index piece, Index at) {
      const Segment& segment = rows_.segments_[index];
      row += segment.begin;
      snapshots_.load(segment, row, piece, at);
      if (segment.target.present()) {
        segment.target.copy_rows(row, piece, targets_.column(0) + at, targets_.stride());
      } else {
        snapshots_.window().differentiate(rows_.order_, targets_.column(0) + at, targets_.stride());
      }
      segment.weight.copy_rows(row, piece, weights + at, 0);
      if (smooths) {
        snapshots_.smooth_states(at);
        if (!rows_.weighted_) std::fill_n(weights + at, piece, 1.0);
        snapshots_.window().discount_ends(weights + at);
      }
      if (at + piece < count) return;
      lookahead().clear();
      for (const Table* table : {&segment.x, &segment.u, &segment.target, &segment.weight, &segment.times}) {
        lookahead().add(*table, row + piece, count);
      }
    });
    snapshots_.evaluate(count);
    if (rows_.weighted_ || smooths) {
      Eigen::Map<Eigen::ArrayXd> roots(weights, count);
      for (double& weight : roots) weight = std::sqrt(weight);
      for (double* column : columns_) Eigen::Map<Eigen::ArrayXd>(column, count) *= roots;
    }
    return columns_;
  }

 private:
  const PointwiseRows& rows_;
  Snapshots snapshots_;
  Block targets_;  // and the weights after them
  std::vector<double*> columns_;
};

PointwiseRows::PointwiseRows(const Program& program, std::vector<Segment> segments, int order,
                             Stencil stencil)
    : program_(program), segments_(std::move(segments)), order_(order), stencil_(stencil) {
  check_variables(program, segments_, order, stencil);
  const auto targets_of = [&](const Segment& segment) {
    return segment.target.present() || !stencil.present() ? segment.target.columns : segment.x.columns;
  };
  targets_ = targets_of(segments_.front());
  weighted_ = segments_.front().weight.present();
  for (const Segment& segment : segments_) {
    if (targets_ == 0 || targets_of(segment) != targets_ || segment.weight.present() != weighted_) {
      throw std::invalid_argument("the segments' targets or weights do not match");
    }
    numbering_.append(segment.end - segment.begin);
  }
}

std::unique_ptr<RowReader> PointwiseRows::reader(Index capacity) const {
  return std::make_unique<Reader>(*this, capacity);
}

double PointwiseRows::operations_per_row() const {
  return static_cast<double>(8 * (program_.slots() + targets_ * stencil_.width()));
}

}  // namespace fastsindy
