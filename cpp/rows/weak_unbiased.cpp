#include "rows/weak_unbiased.hpp"

#include "terms/factors.hpp"

namespace fastsindy {

UnbiasedPowers::UnbiasedPowers(const Program& program, const Vector& noise, Index capacity) : noise_(noise) {
  if (noise.size() == 0) return;
  Index position = 0;
  for (const Factors& factors : factors_of_terms(program)) {
    Term term{position++, {}};
    for (const Index slot : factors) {
      if (slot >= noise.size() || term.powers.empty() || term.powers.back().slot != slot) {
        term.powers.push_back({slot, 0});
      }
      highest_ = std::max(highest_, ++term.powers.back().exponent);
    }
    if (term.powers.size() < factors.size()) terms_.push_back(std::move(term));
  }
  polynomials_ = Block(capacity, noise.size() * (highest_ - 1));
}

double* UnbiasedPowers::column(Snapshots& snapshots, Power power) {
  if (power.exponent == 1) return snapshots.state(power.slot);
  return polynomials_.column(power.slot * (highest_ - 1) + power.exponent - 2);
}

void UnbiasedPowers::apply(Snapshots& snapshots, Index count) {
  const auto values = [&](Power power) { return Eigen::ArrayXd::Map(column(snapshots, power), count); };
  for (Index j = 0; j < noise_.size() && highest_ > 1; ++j) {
    const double variance = noise_[j] * noise_[j];
    values({j, 2}) = values({j, 1}).square() - variance;
    for (Index k = 2; k < highest_; ++k) {
      values({j, k + 1}) =
          values({j, 1}) * values({j, k}) - static_cast<double>(k) * variance * values({j, k - 1});
    }
  }
  for (const Term& term : terms_) {
    auto product = Eigen::ArrayXd::Map(snapshots.term(term.position), count);
    product = values(term.powers.front());
    for (const Power power : std::span(term.powers).subspan(1)) product *= values(power);
  }
}

}  // namespace fastsindy
