#include "terms/program.hpp"

#include <stdexcept>
#include <utility>

#include "terms/elementary.hpp"

namespace fastsindy {
namespace {

std::vector<int> slots_read(const Instruction& step, const std::vector<Callback>& callbacks) {
  if (step.op == Op::kConstant) return {};
  if (step.op == Op::kCallback) {
    if (step.constant >= 0 && step.constant < static_cast<double>(callbacks.size())) {
      return callbacks[static_cast<std::size_t>(step.constant)].arguments;
    }
    throw std::invalid_argument("an instruction names a callback that does not exist");
  }
  if (step.op < Op::kSinOfSum) return {step.left, step.right};
  if (step.op < Op::kScale) return {step.left, step.left + 1, step.right, step.right + 1};
  if (step.op <= Op::kAtanh) return {step.left};
  throw std::invalid_argument("an instruction has an unknown operation");
}

void call_back(const Callback& callback, const Block& slots, Index rows, double* results) {
  std::vector<const double*> columns;
  columns.reserve(callback.arguments.size());
  for (const int slot : callback.arguments) columns.push_back(slots.column(slot));
  callback.function(columns, rows, results);
}

}  // namespace

Program::Program(Index variables, std::vector<Instruction> code, std::vector<int> outputs,
                 std::vector<Callback> callbacks)
    : variables_(variables),
      code_(std::move(code)),
      outputs_(std::move(outputs)),
      callbacks_(std::move(callbacks)) {
  if (variables_ < 0) throw std::invalid_argument("the number of variables is negative");
  read_.resize(variables_);
  const auto mark = [&](const std::vector<int>& operands) {
    for (const int slot : operands) {
      if (slot < 0 || slot >= std::ssize(read_))
        throw std::invalid_argument("a slot is read before it exists");
      read_[slot] = true;
    }
  };
  for (const Instruction& step : code_) {
    mark(slots_read(step, callbacks_));
    read_.push_back(false);
  }
  mark(outputs_);
}

bool Program::uses(Index variable) const { return read_[variable]; }

void Program::run(Block& slots, Index rows) const {
  const Index stride = slots.stride();
  double* const first = slots.column(0);
  double* out = first + variables_ * stride;
  const Instruction* const end = code_.data() + code_.size();
  for (const Instruction* step = code_.data(); step != end; ++step, out += stride) {
    const double* const left = first + step->left * stride;
    const double* const right = first + step->right * stride;
    const Pack constant = Pack::all(step->constant);
    const auto fill = [&](auto function, auto... columns) { fill_column(out, rows, function, columns...); };
    switch (step->op) {
      case Op::kConstant:
        fill([=] { return constant; });
        break;
      case Op::kCallback:
        call_back(callbacks_[static_cast<std::size_t>(step->constant)], slots, rows, out);
        break;
      case Op::kAdd:
        fill([](Pack a, Pack b) { return a + b; }, left, right);
        break;
      case Op::kSubtract:
        fill([](Pack a, Pack b) { return a - b; }, left, right);
        break;
      case Op::kMultiply:
        fill([](Pack a, Pack b) { return a * b; }, left, right);
        break;
      case Op::kDivide:
        fill([](Pack a, Pack b) { return a / b; }, left, right);
        break;
      case Op::kScale:
        fill([=](Pack a) { return a * constant; }, left);
        break;
      case Op::kShift:
        fill([=](Pack a) { return a + constant; }, left);
        break;
      case Op::kSinOfSum:
        fill([](Pack sin_a, Pack cos_a, Pack sin_b,
                Pack cos_b) { return multiply_add(sin_a, cos_b, cos_a * sin_b); },
             left, left + stride, right, right + stride);
        break;
      case Op::kCosOfSum:
        fill([](Pack sin_a, Pack cos_a, Pack sin_b, Pack cos_b) { return cos_a * cos_b - sin_a * sin_b; },
             left, left + stride, right, right + stride);
        break;
      case Op::kSin:
        if (step + 1 != end && step[1].op == Op::kCos && step[1].left == step->left) {
          fill_sin_and_cos(left, rows, out, out + stride);
          ++step;
          out += stride;
          break;
        }
        [[fallthrough]];
      default:
        fill_elementary(step->op, left, right, rows, out);
    }
  }
}

}  // namespace fastsindy
