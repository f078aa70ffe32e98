// Decides, from the points at which a solver asks for derivatives, that it should start afresh or give up.
#pragma once

#include <algorithm>
#include <cmath>

#include "support/types.hpp"

namespace fastsindy {

class Watchdog {
 public:
  Watchdog(double duration, Index states)
      : duration_(duration),
        least_window_(500 + 10 * states),
        window_(least_window_),
        best_advance_(1e-3 * duration) {}

  // Once true, it stays true.
  bool stalled() const { return stalled_; }

  // After a jump in the derivative, LSODA can take the jump for stiffness and keep its tiny step for ever.
  // A fresh start cures that, and costs little where the steps were short for a good reason.
  bool wants_restart() const { return wants_restart_; }
  void restart() { wants_restart_ = false; }

  // `size` is the largest state in magnitude.
  void record(double time, double size) {
    if (std::abs(time - anchor_) > kResolution * time) {
      anchor_ = time;
      calls_at_anchor_ = calls_;
    }
    stalled_ = stalled_ || calls_ - calls_at_anchor_ > 10 * least_window_;
    current_.size = std::max(current_.size, size);
    if (++calls_ == epoch_end_) end_epoch(time);
    if (++calls_in_window_ == window_) end_window(time);
  }

 private:
  static constexpr double kResolution = 1e-14;  // steps below this share of the time no longer move it
  static constexpr double kMostCalls = 1e10;    // about an hour
  static constexpr Index kFirstEpoch = 16384;
  static constexpr int kRunawayEpochs = 5;

  struct Epoch {
    double start = 0;
    double size = 0;
  };

  void end_window(double time) {
    const double advance = time - window_start_;
    wants_restart_ = advance < 1e-2 * best_advance_;
    if (window_ == least_window_) best_advance_ = std::max(best_advance_, advance);
    window_ = wants_restart_ ? 2 * window_ : least_window_;
    window_start_ = time;
    calls_in_window_ = 0;
  }

  // Each epoch doubles the calls so far, so in a steady simulation it covers twice the time of the one
  // before. A state that spins faster as it grows covers less, and would take for ever to overflow.
  void end_epoch(double time) {
    const double advance = std::max(time - current_.start, 0.0);
    const double epochs_ahead = (duration_ - time) / advance;  // if none covered more than this one
    const auto calls = static_cast<double>(calls_);
    const bool hopeless = calls_ >= 16 * kFirstEpoch && epochs_ahead * calls / 2 > kMostCalls;

    const double growth = std::max(advance / (current_.start - previous_.start), 1.01);
    const bool runs_away = growth < 1.6 && current_.size > 1.1 * previous_.size;
    runaway_epochs_ = runs_away ? runaway_epochs_ + 1 : std::max(runaway_epochs_ - 1, 0);
    const double doublings = std::log1p(epochs_ahead * (1 - 1 / growth)) / std::log(growth);
    const bool ran_away = runaway_epochs_ >= kRunawayEpochs && calls * std::exp2(doublings) > kMostCalls / 10;

    stalled_ = stalled_ || hopeless || ran_away;
    previous_ = current_;
    current_ = {.start = time};
    epoch_end_ *= 2;
  }

  double duration_;
  Index least_window_;
  Index window_;
  double best_advance_;
  double window_start_ = 0;
  Index calls_in_window_ = 0;
  bool wants_restart_ = false;
  Index calls_ = 0;
  double anchor_ = 0;
  Index calls_at_anchor_ = 0;
  Index epoch_end_ = kFirstEpoch;
  Epoch previous_;
  Epoch current_;
  int runaway_epochs_ = 0;
  bool stalled_ = false;
};

}  // namespace fastsindy
