"""One row for each step of a flow, which need not be short."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastsindy._native import core
from fastsindy.data.segment import Segment
from fastsindy.formulations.base import Formulation, TargetQuality
from fastsindy.formulations.collocation import lobatto_rule
from fastsindy.formulations.pointwise import GivenTargets
from fastsindy.parameters import whole_number
from fastsindy.terms.term_set import TermSet
from fastsindy.types import Array

MOST_NODES = 10


@dataclass(frozen=True, eq=False)
class FlowMap(Formulation):
    """Rows (z₁ − z₀)/h = the mean of Θ Ξ along the path from z₀ to z₁, by Lobatto's rule.

    The path in between comes from an earlier estimate of the motion, the guide, so the rows are linear in Ξ.
    """

    paired: bool  # whether z₁ is the segment's target, rather than its next snapshot
    nodes: int  # 2 make the trapezoid rule, which needs no guide; each further one adds 2 to the order
    guide_terms: TermSet
    guide: Array  # (states, guide terms)
    quality: TargetQuality

    @property
    def reach(self) -> int:
        return self.least_length - 1

    @property
    def least_length(self) -> int:
        return 1 if self.paired else 2

    def describe(self) -> str:
        return "the flow map from " + ("x to x_next" if self.paired else "each snapshot to the next")

    def rows(self, program: core.Program, segments: Sequence[Segment], threads: int) -> core.Rows:
        rule = lobatto_rule(whole_number(self.nodes, "nodes", 2, MOST_NODES))
        return core.flow_map_rows(program, segments, rule, self.guide_terms.program, self.guide)

    def independent_rows(self, segments: Sequence[Segment], rows: int) -> float:
        return GivenTargets().independent_rows(segments, rows)
