// The term graph in executable form.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "support/block.hpp"

namespace fastsindy {

enum class Op : std::uint8_t {
  // These read no slot.
  kConstant,
  kCallback,  // the callback whose number is `constant`
  // These read `left` and `right`.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kMin,
  kMax,
  kPow,
  kAtan2,
  // These read a sine at `left` and at `right`, and its cosine in the slot after each.
  kSinOfSum,
  kCosOfSum,
  // These read `left`.
  kScale,  // times `constant`
  kShift,  // plus `constant`
  kAbs,
  kSign,
  kSqrt,
  kExp,
  kExpm1,
  kLog,
  kLog1p,
  kSin,  // shares its work with a kCos of the same slot that follows at once
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kAsinh,
  kAcosh,
  kAtanh,
};

// `left` and `right` are earlier slots, where the operation reads them.
struct Instruction {
  Op op;
  int left;
  int right;
  double constant;
};

// A function that the graph cannot express. It gets one column for each argument, and fills `rows` results.
struct Callback {
  std::vector<int> arguments;
  std::function<void(std::span<const double* const> columns, Index rows, double* results)> function;
};

// Straight-line code over slots, each a column of a Block. The first slots hold the variables (states,
// velocities, inputs, and time last); instruction i writes slot variables() + i. Immutable, so threads share
// it.
class Program {
 public:
  // Throws std::invalid_argument unless every instruction and output reads a slot that exists by then.
  Program(Index variables, std::vector<Instruction> code, std::vector<int> outputs,
          std::vector<Callback> callbacks = {});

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
  std::vector<Callback> callbacks_;
  std::vector<bool> read_;  // by slot
};

}  // namespace fastsindy
