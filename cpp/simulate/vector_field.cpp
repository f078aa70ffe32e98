#include "simulate/vector_field.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace fastsindy {
namespace {

// With the width known, the compiler turns this loop into shuffles and vector stores.
template <Index Width>
void interleave(const double* __restrict columns, Index stride, Index width, Index rows,
                double* __restrict out) {
  if (Width > 0) width = Width;
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < width; ++j) out[i * width + j] = columns[j * stride + i];
  }
}

void write_row_major(const Block& block, Index rows, double* out) {
  constexpr std::array kByWidth = {interleave<0>, interleave<1>, interleave<2>, interleave<3>, interleave<4>};
  const Index width = block.columns();
  kByWidth[width < std::ssize(kByWidth) ? width : 0](block.column(0), block.stride(), width, rows, out);
}

// The first row of the leading columns that holds NaN or infinity, or `rows`.
Index first_nonfinite_row(const Block& block, Index columns, Index rows) {
  for (Index j = 0; j < columns; ++j) {
    const double* column = block.column(j);
    if (std::isfinite(Eigen::Map<const Vector>(column, rows).sum())) continue;
    rows = std::find_if(column, column + rows, [](double value) { return !std::isfinite(value); }) - column;
  }
  return rows;
}

}  // namespace

VectorField::VectorField(std::shared_ptr<const Program> program, const MatrixView& coefficients)
    : program_(std::move(program)), equations_(coefficients.rows()) {
  if (coefficients.cols() != program_->terms())
    throw std::invalid_argument("expected a coefficient for each term");
  for (Index j = 0; j < coefficients.cols(); ++j) {
    for (Index i = 0; i < coefficients.rows(); ++i) {
      if (coefficients(i, j) != 0) equations_[i].push_back({program_->outputs()[j], coefficients(i, j)});
    }
  }
}

void VectorField::evaluate(Block& slots, Index rows, Block& results) const {
  program_->run(slots, rows);
  for (Index j = 0; j < equations(); ++j) {
    Eigen::Map<Vector> sum(results.column(j), round_up(rows, kLanes));
    sum.setZero();
    for (const Entry& entry : equations_[j]) {
      sum += entry.coefficient * Eigen::Map<const Vector>(slots.column(entry.slot), sum.size());
    }
  }
}

Index VectorField::predict(std::span<const Table> tables, double* out, Execution& execution) const {
  if (tables.empty()) throw std::invalid_argument("expected at least one table");
  const Index rows = tables.front().rows;
  Index columns = 0;
  for (const Table& table : tables) {
    if (table.present() && table.rows != rows) throw std::invalid_argument("the tables differ in length");
    columns += table.columns;
  }
  if (columns > variables()) throw std::invalid_argument("there are more columns than variables");

  Index row_cost = 4 * (program_->slots() + equations());
  for (const auto& equation : equations_) row_cost += 2 * std::ssize(equation);
  const double operations = static_cast<double>(rows) * static_cast<double>(row_cost);
  const Index tasks = execution.threads_for(operations);
  std::vector<Index> faults(tasks);
  execution.parallel_for(tasks, operations, [&](Index task) {
    faults[task] = predict_rows(tables, rows * task / tasks, rows * (task + 1) / tasks, out, execution);
  });
  const auto first = std::find_if(faults.begin(), faults.end(), [](Index row) { return row >= 0; });
  return first == faults.end() ? -1 : *first;
}

Index VectorField::predict_rows(std::span<const Table> tables, Index begin, Index end, double* out,
                                Execution& execution) const {
  constexpr Index kBlockRows = 256;
  constexpr Index kBlocksPerCheckpoint = 16;
  const Index capacity = std::min(kBlockRows, end - begin);
  Block slots(capacity, program_->slots());
  Block results(capacity, equations());
  Index fault = -1;
  for (Index first = begin; first < end; first += capacity) {
    if ((first - begin) % (kBlockRows * kBlocksPerCheckpoint) == 0) execution.checkpoint();
    const Index rows = std::min(capacity, end - first);
    Index given = 0;
    for (const Table& table : tables) {
      table.copy_rows(first, rows, slots.column(given), slots.stride());
      given += table.columns;
    }
    evaluate(slots, rows, results);
    write_row_major(results, rows, out + first * equations());
    if (fault >= 0) continue;
    const Index finite = first_nonfinite_row(results, equations(), first_nonfinite_row(slots, given, rows));
    if (finite < rows) fault = first + finite;
  }
  return fault;
}

void FieldPoint::evaluate(double* out) {
  field_.program_->run(slots_, 1);
  for (const auto& equation : field_.equations_) {
    double sum = 0;
    for (const auto& entry : equation) sum += entry.coefficient * *slots_.column(entry.slot);
    *out++ = sum;
  }
}

}  // namespace fastsindy
