"""The data of one call, taken from segments to a factor, with failures explained in the user's terms."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TypeVar

from fastsindy import progress
from fastsindy._native import core
from fastsindy.data.arguments import transposition_hint
from fastsindy.data.cutting import cut_at_gaps, cut_out_non_finite
from fastsindy.data.recording import Recording
from fastsindy.data.segment import Segment
from fastsindy.data.stored import are_stored
from fastsindy.formulations.base import Formulation
from fastsindy.models.faults import explain_non_finite
from fastsindy.reduce.chunked import ChunkedReduction
from fastsindy.reduce.factor import Factor
from fastsindy.reduce.reduce import Reducible, Reduction, reduce_and_solve
from fastsindy.terms.term_set import TermSet

Result = TypeVar("Result")

_MANY_TERMS = 500  # from which merging and solving can take long, however few the rows
_ROWS_HINT = "; a list of arrays is several trajectories, so if these are snapshots, pass np.array(x)"
_length = attrgetter("length")


class Batch:
    """Data is not searched for NaN beforehand: the sums show it, and only then is its row looked up."""

    def __init__(
        self, recording: Recording, *, omit_nan: bool, cut_gaps: bool, is_map: bool, threads: int
    ) -> None:
        self._recording = recording
        self._omit_nan = omit_nan
        self._threads = threads
        segments = cut_out_non_finite(recording.segments, threads) if omit_nan else recording.segments
        self._segments = cut_at_gaps(segments, threads, is_map=is_map) if cut_gaps else segments
        if not self._segments:
            raise ValueError("every row of the data holds a NaN or an infinity, so nothing is left to fit")
        self._stored = are_stored(self._segments)
        self.snapshots = sum(map(_length, self._segments))  # in use: `select` may leave more out

    @property
    def omitted(self) -> int:
        if self._segments is self._recording.segments:
            return 0
        return int(sum(map(_length, self._recording.segments))) - self.snapshots

    def choose(self, rule: Callable[[Sequence[Segment]], Formulation]) -> Formulation:
        """The formulation that `rule` picks for this data."""
        try:
            return rule(self._segments)
        except ValueError:
            self._require_finite()
            raise

    def select(self, formulation: Formulation) -> None:
        """Leaves out the pieces between gaps that are too short. A whole trajectory is never left out."""
        if self._stored and formulation.reach is None:
            raise ValueError(
                f"{formulation.describe()} needs the whole series at once, but data in a file or on Dask is "
                "read in chunks: use the default or a local differentiation_method such as "
                "SmoothedFiniteDifference(), or load the data into memory first with np.array"
            )
        if not self._stored and (not formulation.pointwise or formulation.reach is None):
            self._require_finite()
        least = formulation.least_length
        if least == 1 or min(map(_length, self._segments)) >= least:
            return
        kept = [segment for segment in self._segments if segment.length >= least]
        self._require_finite()
        usable = {segment.trajectory for segment in kept}
        for whole in self._recording.segments:
            if len(whole.x) < least or not (kept if self._omit_nan else whole.trajectory in usable):
                found = (
                    len(whole.x) if len(whole.x) < least else "no stretch that long without a gap or a NaN"
                )
                raise ValueError(
                    f"fitting with {formulation.describe()} needs at least {least} snapshots in a row, "
                    f"but {self._recording.label('x', whole)} has {found}{transposition_hint(whole.x)}"
                    + (_ROWS_HINT if self._recording.several and whole.x.shape[1] == 1 else "")
                )
        self._segments, self.snapshots = kept, sum(map(_length, kept))

    def reduce_and_solve(
        self,
        formulation: Formulation,
        terms: TermSet,
        solve: Callable[[Factor], Result],
        *,
        exact: bool,
        n_parts: int = 0,
        foresee: bool = True,
    ) -> Result:
        reduction: Reducible
        threads = 1 if terms.calls_back else self._threads
        if self._stored:
            reduction = ChunkedReduction(formulation, terms, self._segments, threads)
        else:
            report = progress.begin("fitting", self.snapshots)
            if formulation.reach is None or len(terms.names) >= _MANY_TERMS:
                report(0.0)
            reduction = Reduction(formulation, terms.program, self._segments, threads, report)
        try:
            return reduce_and_solve(reduction, solve, exact=exact, n_parts=n_parts, foresee=foresee)
        except core.NonFiniteEntry as entry:
            column = entry.args[1]
        self._require_finite()
        raise ValueError(explain_non_finite(column, terms, self._segments, self._recording, self._threads))

    def _require_finite(self) -> None:
        if not self._omit_nan:
            self._recording.require_finite(self._threads)
