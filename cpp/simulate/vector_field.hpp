// A fitted right-hand side: the terms that it uses, and their nonzero coefficients.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "support/parallel.hpp"
#include "support/table.hpp"
#include "terms/program.hpp"

namespace fastsindy {

// Immutable, so threads share it.
class VectorField {
 public:
  // `coefficients` is equations × the program's terms.
  VectorField(std::shared_ptr<const Program> program, const MatrixView& coefficients);

  Index variables() const { return program_->variables(); }
  Index equations() const { return static_cast<Index>(equations_.size()); }
  Index slots() const { return program_->slots(); }

  // From the variables in the first of `slots`, fills a column of `results` for each equation.
  void evaluate(Block& slots, Index rows, Block& results) const;

  // The tables hold the variables side by side; any after them are 0. Writes a row-major rows × equations
  // array. Returns the first row in which a variable or a result is not finite, or -1.
  Index predict(std::span<const Table> tables, double* out, Execution& execution) const;

 private:
  friend class FieldPoint;

  struct Entry {
    int slot;
    double coefficient;
  };

  Index predict_rows(std::span<const Table> tables, Index begin, Index end, double* out,
                     Execution& execution) const;

  std::shared_ptr<const Program> program_;
  std::vector<std::vector<Entry>> equations_;
};

// One thread's scratch space for evaluating a field at one point after another. The field must outlive it.
class FieldPoint {
 public:
  explicit FieldPoint(const VectorField& field) : field_(field), slots_(1, field.program_->slots()) {}

  // A variable keeps its value until it is set again. It fills its pack, so that the other lanes are never
  // slower than the first.
  void set(Index variable, double value) { Pack::all(value).store(slots_.column(variable)); }
  void set(Index first, const double* values, Index count) {
    for (Index i = 0; i < count; ++i) set(first + i, values[i]);
  }

  // Writes one value for each equation.
  void evaluate(double* out);

 private:
  const VectorField& field_;
  Block slots_;
};

}  // namespace fastsindy
