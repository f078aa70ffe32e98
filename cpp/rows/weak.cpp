#include "rows/weak.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

#include "rows/weak_reader.hpp"

namespace fastsindy {
namespace {

constexpr Index kNarrow = 8;        // the half-width below which quadrature loses accuracy
constexpr double kFlatReach = 1.8;  // a flat window smooths like an ordinary one this much wider

// Those whose samples of weight 0 leave no hole too wide to step over.
Index usable_windows(const Table& weights, const WindowLayout& layout) {
  if (!weights.present()) return layout.count;
  const Index width = 2 * layout.half_width + 1;
  Index usable = 0;
  Index row = layout.start_of(0);
  Index zeros = 0;
  Index last_hole = -1;  // where the latest stretch of zeros that is just too wide starts
  for (Index window = 0; window < layout.count; ++window) {
    for (; row < layout.start_of(window) + width; ++row) {
      zeros = weights(row, 0) == 0 ? zeros + 1 : 0;
      if (zeros > widest_hole(width)) last_hole = row - widest_hole(width);
    }
    if (last_hole < layout.start_of(window)) ++usable;
  }
  return usable;
}

}  // namespace

Index room_for_windows(Index length) {
  return std::min((length - 1) / 2, std::max(length / 6, std::min((length + 2) / 4, kNarrow)));
}

WindowLayout::WindowLayout(const Segment& segment, const WeakSettings& settings) {
  const double relative_step = segment.step / settings.step;
  const double wanted =
      std::max(settings.half_width / relative_step, std::min<double>(settings.half_width, kNarrow));
  const Index room = room_for_windows(segment.length);
  const double desired = settings.desired / relative_step;
  flat = desired >= 4 * static_cast<double>(std::max<Index>(room, 4));
  const Index most = std::min(settings.widest, flat ? 3 * segment.length / 8 : room);
  half_width = std::lround(std::min(flat ? desired / kFlatReach : wanted, static_cast<double>(most)));
  if (half_width < 1) throw std::invalid_argument("a window needs three samples");
  stride = std::max<Index>((half_width + 1) / (flat ? 4 : 3), 1);

  const Index centres = segment.length - 2 * half_width;
  const Index origin = half_width + (centres - 1) % stride / 2 - segment.offset;
  const auto windows_before = [&](Index row) {
    return std::min(ceil_div(std::max<Index>(row - origin, 0), stride), ceil_div(centres, stride));
  };
  first_centre = origin + windows_before(segment.begin) * stride;
  count = windows_before(segment.end) - windows_before(segment.begin);
  if (count > 0 &&
      (first_centre < half_width || first_centre + (count - 1) * stride + half_width >= segment.x.rows)) {
    throw std::invalid_argument("a chunk's margin is narrower than its windows");
  }

  const double samples = static_cast<double>(half_width) * (flat ? kFlatReach : 1) /
                         std::max(settings.half_width, settings.desired);
  weight = std::sqrt(samples) * std::pow(std::min(samples * relative_step, 1.0), settings.order);
}

WeakRows::WeakRows(const Program& program, std::vector<Segment> segments, WeakSettings settings,
                   bool noise_only)
    : program_(program),
      segments_(std::move(segments)),
      settings_(std::move(settings)),
      noise_only_(noise_only) {
  check_variables(program, segments_, settings_.order, settings_.stencil);
  const Index scales = settings_.centre.size();
  if (scales != settings_.spread.size() || (scales != 0 && scales != targets())) {
    throw std::invalid_argument("expected a centre and a spread for each state");
  }
  if (settings_.noise.size() != 0 && settings_.noise.size() != targets()) {
    throw std::invalid_argument("expected the noise of each state");
  }
  for (const Segment& segment : segments_) {
    const WindowLayout& layout = layouts_.emplace_back(segment, settings_);
    numbering_.append(layout.count);
    const std::pair shape(layout.half_width, layout.flat);
    if (segment.times.present() || even_kernels_.contains(shape)) continue;
    even_kernels_[shape] = kernel_on({}, {}, 0, layout);
  }
}

WeakKernel WeakRows::kernel_on(const Table& times, const Table& weights, Index first,
                               const WindowLayout& layout) const {
  const Index width = 2 * layout.half_width + 1;
  Eigen::ArrayXd grid = Eigen::ArrayXd::LinSpaced(width, 1, static_cast<double>(width));
  Eigen::ArrayXd importance = Eigen::ArrayXd::Ones(width);
  times.copy_rows(first, width, grid.data(), 0);
  weights.copy_rows(first, width, importance.data(), 0);
  return WeakKernel::on(grid, importance > 0, settings_.order, layout.flat, noise_only_);
}

std::unique_ptr<RowReader> WeakRows::reader(Index capacity) const {
  return std::make_unique<Reader>(*this, capacity);
}

double WeakRows::operations_per_row() const {
  const Index per_sample = 20 * program_.slots() + (segments_.front().times.present() ? 2000 : 0);
  return static_cast<double>(layouts_.front().stride * per_sample);
}

double independent_windows(const std::vector<Segment>& segments, const WeakSettings& settings) {
  constexpr double kPerHalfWidth = 1.66;  // 1.4 ∫φ² / (∫φ)²
  double total = 0;
  for (const Segment& segment : segments) {
    const WindowLayout layout(segment, settings);
    const double each =
        kPerHalfWidth * static_cast<double>(layout.stride) / static_cast<double>(layout.half_width + 1);
    // Narrower windows than the usual weigh too little to tell much.
    const double share = std::min(static_cast<double>(layout.half_width) / settings.usual, 1.0);
    total += static_cast<double>(usable_windows(segment.weight, layout)) * each * share * share;
  }
  return total;
}

}  // namespace fastsindy
