#include "derivatives/periodic.hpp"

#include "derivatives/differences.hpp"

namespace fastsindy {
namespace {

bool is_periodic(const VectorView& x) {
  Eigen::Matrix<double, 2 * kRoughnessOrder, 1> joint;
  joint << x.tail<kRoughnessOrder>(), x.head<kRoughnessOrder>();
  const auto largest = [](const double* first, Index size) {
    return sixth_differences(first, size - kRoughnessOrder).abs().maxCoeff();
  };
  return largest(joint.data(), joint.size()) <= 2 * largest(x.data(), x.size());
}

}  // namespace

std::vector<Index> close_loops(const Table& x, const MatrixView& extension, Eigen::Ref<Matrix> loops,
                               Execution& execution) {
  const Index known = extension.cols();
  x.copy_rows(0, x.rows, loops.data(), loops.outerStride());
  std::vector<Index> periodic;
  for (Index j = 0; j < x.columns; ++j) {
    execution.checkpoint();
    auto series = loops.col(j).head(x.rows);
    auto bridge = loops.col(j).tail(loops.rows() - x.rows);
    series.array() -= x(0, j);
    bridge.setZero();
    for (Index k = 0; k < known; ++k) {
      bridge.head(extension.rows()) += series[x.rows - known + k] * extension.col(k);
      bridge.tail(extension.rows()) += series[known - 1 - k] * extension.col(k).reverse();
    }
    if (is_periodic(series)) periodic.push_back(j);
  }
  return periodic;
}

}  // namespace fastsindy
