// How the bindings of every formulation read their arguments. The caller keeps the arrays alive.
#pragma once

#include "bindings/bindings.hpp"
#include "rows/stencil.hpp"

namespace fastsindy::bindings {

// From fastsindy.data.segment.Segment.
Segment segment_of(py::handle fields);
std::vector<Segment> segments_of(const py::sequence& segments);

Stencil stencil_of(Index half_width, Index degree);

}  // namespace fastsindy::bindings
