// The term graph in executable form.
#pragma once

#include <cstdint>
#include <vector>

#include "support/block.hpp"

namespace fastsindy {

enum class Op : std::uint8_t { kConstant, kAdd, kSubtract, kMultiply, kDivide };

// `left` and `right` are earlier slots; `constant` is read by kConstant.
struct Instruction {
  Op op;
  int left;
  int right;
  double constant;
};

// Straight-line code over slots, each a column of a Block. The first slots hold the variables (states,
// velocities, inputs, and time last); instruction i writes slot variables() + i. Immutable, so threads share
// it.
class Program {
 public:
  // Throws std::invalid_argument unless every instruction and output reads a slot that exists by then.
  Program(Index variables, std::vector<Instruction> code, std::vector<int> outputs);

  Index variables() const { return variables_; }
  Index slots() const { return variables_ + static_cast<Index>(code_.size()); }
  const std::vector<Instruction>& code() const { return code_; }
  // The slot of each term.
  const std::vector<int>& outputs() const { return outputs_; }
  Index terms() const { return static_cast<Index>(outputs_.size()); }
  // Whether an instruction or an output reads this variable.
  bool uses(Index variable) const;

  // Fills the first `rows` entries of every slot from the variables' slots, and may write on to the end of
  // the last pack. NaN in an operand gives NaN.
  void run(Block& slots, Index rows) const;

 private:
  Index variables_;
  std::vector<Instruction> code_;
  std::vector<int> outputs_;
};

}  // namespace fastsindy
