"""The interface that every variant of the core has."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastsindy.constraints.resolved import ResolvedConstraints
from fastsindy.data.segment import Segment
from fastsindy.formulations.weak import WeakForm
from fastsindy.optimizers.problem import Problem
from fastsindy.refine.motion import Motion
from fastsindy.refine.track import Runs, Track
from fastsindy.types import Array, Floats

eigen_version: tuple[int, int, int]
openmp_version: int | None

def available_threads() -> int: ...

# Terms

operations: dict[str, int]

class Program:
    def __init__(
        self,
        variables: int,
        code: Sequence[tuple[int, int, int, float]],
        outputs: Sequence[int],
        callbacks: Sequence[tuple[Sequence[int], Callable[[Array], Array]]],
        /,
    ) -> None: ...
    def evaluate(self, values: Floats, /) -> Array: ...

# Rows

sampled_run_rows: int  # in each of the runs that `Rows.sample` takes

class Rows:
    @property
    def shape(self) -> tuple[int, int, int]: ...  # rows, terms, targets
    def sample(self, count: int, /) -> Rows: ...
    def slice(self, first: int, stop: int, /) -> Rows: ...

def pointwise_rows(
    program: Program, segments: Sequence[Segment], order: int, half_width: int, degree: int, /
) -> Rows: ...
def differentiate(
    segment: Segment, half_width: int, degree: int, derivative: int, threads: int, /
) -> Array: ...
def non_finite_rows(array: Floats, most: int, threads: int, /) -> NDArray[np.intp]: ...
def plain_rows(arrays: list[Any], /) -> list[int] | None: ...
def plain_grids(
    times: list[Any], rows: list[int], threads: int, /
) -> tuple[list[Floats | None], list[float], list[float]] | None: ...
def is_even_grid(times: Floats, first: float, last: float, rows: int, offset: int, /) -> bool: ...
def first_unordered_row(times: Floats, /) -> int: ...
def rows_after_gaps(times: Floats, /) -> list[int]: ...
def flow_map_rows(
    program: Program,
    segments: Sequence[Segment],
    rule: tuple[Array, Array, Array],
    guide: Program,
    coefficients: Array,
    /,
) -> Rows: ...

# Derivatives

def sampled_rows(lengths: Sequence[int], /) -> list[list[int]]: ...
def probe(segments: Sequence[Segment], derivative: int, /) -> tuple[Any, ...]: ...
def close_loops(segment: Segment, extension: Array, length: int, /) -> tuple[Array, list[int]]: ...
def total_variation_trend(
    x: Array, steps: Array, penalty: float, tolerance: float, /
) -> tuple[Array, float]: ...
def total_variation_smooth(x: Array, steps: Array, penalties: Sequence[float], threads: int, /) -> None: ...
def weak_rows(program: Program, segments: Sequence[Segment], form: WeakForm, noise_only: bool, /) -> Rows: ...
def room_for_windows(length: int, /) -> int: ...
def independent_windows(segments: Sequence[Segment], form: WeakForm, /) -> float: ...

# Reductions

class NonFiniteEntry(ValueError): ...  # args: the row (-1 if the norm overflows), the column, the value

class MomentPlan:
    def __init__(self, program: Program | None, terms: int, targets: int, /) -> None: ...
    @property
    def products(self) -> int: ...

def reduce_by_reflections(
    rows: Rows, parts: int, threads: int, progress: Callable[[int], None] | None, /
) -> list[tuple[Array, Array, Array]]: ...
def reduce_by_moments(
    rows: Rows, plan: MomentPlan, threads: int, progress: Callable[[int], None] | None, /
) -> tuple[Array, Array, Array] | None: ...
def merge(
    factors: Sequence[tuple[Array, Array, Array]], weights: Array, threads: int, /
) -> list[tuple[Array, Array, Array]]: ...
def factorize(rows: Array, terms: int, /) -> tuple[Array, Array, Array]: ...

# Optimizers

dependence_tolerance: float  # a unit vector this close to the span of others lies in it

_Result = TypeVar("_Result")
_Solved: TypeAlias = tuple[Array, list[int], int]

def auto_select(problem: Problem, /) -> _Solved: ...
def selection_path(problem: Problem, /) -> list[Array]: ...
def limits_can_be_met(constraints: ResolvedConstraints, /) -> bool: ...
def parallel_map(
    task: Callable[[int], _Result], count: int, operations: float, threads: int, /
) -> list[_Result]: ...
def stlsq(
    problem: Problem,
    threshold: float | Array,
    relative: bool,
    alpha: float,
    normalized: bool,
    most_rounds: int,
    unbias: bool,
    /,
) -> _Solved: ...
def sr3(
    problem: Problem,
    power: int,
    weight: float | Array,
    relaxation: float,
    normalized: bool,
    tolerance: float,
    most_rounds: int,
    unbias: bool,
    /,
) -> _Solved: ...
def ssr(
    problem: Problem,
    by_residual: bool,
    penalty: float | None,
    alpha: float,
    normalized: bool,
    most_rounds: int,
    unbias: bool,
    /,
) -> _Solved: ...
def frols(
    problem: Problem, penalty: float | None, rows: float, most_terms: int, alpha: float, normalized: bool, /
) -> _Solved: ...

# Simulation

class VectorField:
    def __init__(self, program: Program, coefficients: Array, /) -> None: ...
    def predict(self, tables: tuple[Floats | None, ...], threads: int, /) -> tuple[Array, int]: ...
    def at(self, leading: Floats, last: float, /) -> Array: ...
    def iterate(self, drivers: Floats | None, path: Array) -> int: ...
    def follow(
        self,
        rule: tuple[Array, Array, Array, Array],
        inputs: tuple[Array, Array] | Callable[[float], float | Floats] | None,
        start: float,
        times: Array,
        longest_step: float,
        rtol: float,
        atol: float,
        path: Array,
    ) -> tuple[int, float, Array, bool]: ...

class Flow:
    def __init__(
        self,
        field: VectorField,
        surfaces: VectorField | None,
        input_count: int,
        inputs: tuple[Array, Array] | Callable[[float], float | Floats] | None,
        start: float,
        duration: float,
        longest_step: float,
        rtol: float,
        atol: float,
        /,
    ) -> None: ...
    @property
    def stalled(self) -> bool: ...
    @property
    def wants_restart(self) -> bool: ...
    @property
    def left_domain(self) -> bool: ...
    def derivative_from(self, origin: float, /) -> Callable[[Array, float], Array]: ...

# Validation and refinement

lost_misfit: float

def follow_runs(motion: Motion, track: Track, runs: Runs, threads: int, /) -> tuple[Array, list[int]]: ...
def shoot_runs(
    motion: Motion, track: Track, runs: Runs, weights: Array, threads: int, /
) -> tuple[Array, float, Array, Array, Array]: ...
