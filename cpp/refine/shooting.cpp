#include "refine/shooting.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "reduce/householder.hpp"

namespace fastsindy {
namespace {

constexpr double kNotReached = std::numeric_limits<double>::quiet_NaN();

// The factor of rows that come one at a time, each with its target last.
class RowFolder {
 public:
  explicit RowFolder(Index terms) : householder_(terms, 1), block_(kRows, terms + 1) {
    for (Index j = 0; j <= terms; ++j) columns_.push_back(block_.column(j));
  }

  template <class Entry>
  void add(const Entry& entry) {
    for (Index j = 0; j < block_.columns(); ++j) columns_[j][rows_] = entry(j);
    if (++rows_ == kRows) fold();
  }

  // A row that no term explains.
  void add_residual(double size) {
    add([&](Index j) { return j + 1 == block_.columns() ? size : 0; });
  }

  // The rows of a factor, less any that belong to leading terms which this one lacks.
  void add_factor(const Factor& factor) {
    const Index skipped = factor.r.cols() - block_.columns();
    for (Index i = skipped; i < factor.terms(); ++i) add([&](Index j) { return factor.r(i, skipped + j); });
    add_residual(factor.residual[0]);
  }

  Factor factor() {
    if (rows_ > 0) fold();
    return householder_.factor();
  }

 private:
  static constexpr Index kRows = 128;

  void fold() {
    const Index padded = round_up(rows_, kLanes);
    for (double* column : columns_) std::fill(column + rows_, column + padded, 0.0);
    householder_.fold(columns_, padded);
    rows_ = 0;
  }

  Householder householder_;
  Block block_;
  std::vector<double*> columns_;
  Index rows_ = 0;
};

// One run from one start.
struct Pass {
  Vector start;
  Factor factor;  // of [∂path/∂start | ∂path/∂coefficients | x − path]
  double cost = 0;
  double growth = 0;
};

class Shooter {
 public:
  Shooter(const Motion& motion, const Track& track, const Vector& weights, Execution& execution)
      : motion_(motion), track_(track), weights_(weights), stepper_(motion, track, true, execution) {}

  // Writes the run's entries of `shot`, and adds the rows that are left for the coefficients to `total`.
  void shoot(const Runs& runs, Index run, Shot& shot, RowFolder& total) {
    constexpr int kMostPasses = 8;
    const Index states = track_.states();
    const Index terms = motion_.coefficients;
    const auto entries = static_cast<double>(runs.lengths[run] * weights_.size());
    const double lost_cost = kLostMisfit * kLostMisfit * entries;
    std::optional<Pass> best;
    Vector trial = runs.starts.row(run);
    double unclaimed = 0;  // what moving the start would still take off the cost
    for (int round = 0; round < kMostPasses; ++round) {
      auto pass = linearise(runs.firsts[run], runs.lengths[run], trial, best ? best->cost : lost_cost);
      if (!pass) {
        if (!best) break;
        trial = best->start + (trial - best->start) / 4;
        continue;
      }
      best = std::move(pass);
      const auto misfit = best->factor.r.col(states + terms).head(states);
      trial = best->start + move_of_start(*best, misfit);
      unclaimed = misfit.squaredNorm();
      if (unclaimed <= 0.1 * best->cost / entries + entries * motion_.tolerance * motion_.tolerance) {
        best->start = trial;
        unclaimed = 0;
        break;
      }
    }
    if (!best) return;
    total.add_residual(std::sqrt(unclaimed));
    total.add_factor(best->factor);
    const Matrix& r = best->factor.r;
    shot.starts.row(run) = best->start;
    shot.growth[run] = best->growth;
    Eigen::Map<RowMatrix> response(shot.responses.row(run).data(), states, terms);
    for (Index k = 0; k < terms; ++k) response.col(k) = -move_of_start(*best, r.col(states + k).head(states));
  }

 private:
  Vector move_of_start(const Pass& pass, const VectorView& target) const {
    const auto triangle = pass.factor.r.topLeftCorner(target.size(), target.size());
    return triangle.triangularView<Eigen::Upper>().solve(target).cwiseProduct(track_.spreads);
  }

  // Nothing if the run ends early, or costs more than `most_cost`.
  std::optional<Pass> linearise(Index first, Index length, const Vector& start, double most_cost) {
    constexpr double kDamping = 1e-7;  // keeps a velocity that the run does not show where it is
    const Index states = track_.states();
    const Index unknowns = states + motion_.coefficients;
    RowFolder rows(unknowns);
    for (Index i = 0; i < states; ++i) rows.add([&](Index j) { return j == i ? kDamping : 0; });
    Pass pass{.start = start, .factor = {}};
    stepper_.start(first, start.data());
    for (Index row = first; row < first + length; ++row) {
      if (row > first && stepper_.advance() != Fate::kGoing) return {};
      for (Index i = 0; i < weights_.size(); ++i) {
        const double* state = stepper_.state(i);
        const double misfit = track_.x(row, i) - *state;
        rows.add([&](Index j) { return weights_[i] * (j < unknowns ? state[1 + j] : misfit); });
        pass.cost += (weights_[i] * misfit) * (weights_[i] * misfit);
        for (Index j = 0; j < states; ++j) {
          pass.growth = std::max(pass.growth, std::abs(state[1 + j]) / track_.spreads[i]);
        }
      }
      if (!(pass.cost <= most_cost)) return {};
    }
    pass.factor = rows.factor();
    if (!(pass.factor.r.norm() + pass.factor.residual[0] < 1e-20 * kLargestNorm)) return {};
    return pass;
  }

  const Motion& motion_;
  const Track& track_;
  const Vector& weights_;
  Stepper stepper_;
};

// The rows of all runs together. Throws std::invalid_argument unless they lie on the track.
Index count_rows_of(const Runs& runs, const Track& track) {
  bool valid = std::ssize(runs.firsts) == runs.starts.rows() && runs.lengths.size() == runs.firsts.size() &&
               runs.starts.cols() == track.states() && track.times.rows == track.x.rows;
  for (const Table* table : {&track.steps, &track.cubics}) {
    valid = valid && (!table->present() || table->rows == track.x.rows);
  }
  for (Index run = 0; valid && run < runs.starts.rows(); ++run) {
    valid = runs.firsts[run] >= 0 && runs.lengths[run] > 0 &&
            runs.lengths[run] <= track.x.rows - runs.firsts[run];
  }
  if (!valid) throw std::invalid_argument("the runs do not lie on the track");
  return std::accumulate(runs.lengths.begin(), runs.lengths.end(), Index{0});
}

// A step is a chain of short dependent operations, which takes as long as about this many streamed ones.
constexpr double kOperationsPerStep = 5000;

}  // namespace

Paths follow_runs(const Motion& motion, const Track& track, const Runs& runs, Execution& execution) {
  const Index rows = count_rows_of(runs, track);
  const Index count = runs.starts.rows();
  Paths paths{RowMatrix::Constant(rows, track.states(), kNotReached), {}};
  std::vector<Index> places(count);
  std::exclusive_scan(runs.lengths.begin(), runs.lengths.end(), places.begin(), Index{0});
  std::vector<Fate> fates(count, Fate::kGoing);
  execution.parallel_for(count, kOperationsPerStep * static_cast<double>(rows), [&](Index run) {
    execution.checkpoint();
    Stepper stepper(motion, track, false, execution);
    stepper.start(runs.firsts[run], runs.starts.row(run).data());
    for (Index row = 0; row < runs.lengths[run]; ++row) {
      if (row > 0) fates[run] = stepper.advance();
      if (fates[run] != Fate::kGoing) return;
      std::copy_n(stepper.state(0), track.states(), paths.states.row(places[run] + row).data());
    }
  });
  for (Index run = 0; run < count; ++run) {
    if (fates[run] == Fate::kStuck) paths.stuck.push_back(run);
  }
  return paths;
}

Shot shoot_runs(const Motion& motion, const Track& track, const Runs& runs, const Vector& weights,
                Execution& execution) {
  constexpr Index kMostTasks = 8;  // fixed, so that the result does not depend on the threads
  const Index rows = count_rows_of(runs, track);
  const Index count = runs.starts.rows();
  if (count == 0 || weights.size() != track.x.columns)
    throw std::invalid_argument("expected runs, and weights");
  Shot shot{{},
            runs.starts,
            RowMatrix::Zero(count, track.states() * motion.coefficients),
            Vector::Constant(count, kNotReached)};
  const Index tasks = std::min(count, kMostTasks);
  std::vector<Factor> factors(tasks);
  execution.parallel_for(tasks, kOperationsPerStep * static_cast<double>(rows), [&](Index task) {
    Shooter shooter(motion, track, weights, execution);
    RowFolder total(motion.coefficients);
    for (Index run = task; run < count; run += tasks) shooter.shoot(runs, run, shot, total);
    factors[task] = total.factor();
  });
  RowFolder total(motion.coefficients);
  for (const Factor& factor : factors) total.add_factor(factor);
  shot.factor = total.factor();
  return shot;
}

}  // namespace fastsindy
