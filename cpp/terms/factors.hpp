// Each term as a product of slots.
#pragma once

#include <string>
#include <vector>

#include "terms/program.hpp"

namespace fastsindy {

// The slots that multiply to a term, sorted. A string, because the standard library can hash its parts.
using Factors = std::u32string;

void multiply(const Factors& a, const Factors& b, Factors& product);

// The constant 1 has no factors, and a term that is no product has its own slot alone.
std::vector<Factors> factors_of_terms(const Program& program);

}  // namespace fastsindy
