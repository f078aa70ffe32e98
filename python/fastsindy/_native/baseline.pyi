"""The interface that every variant of the core has."""

from collections.abc import Callable, Sequence

from fastsindy.types import Array, Floats

lanes: int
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
    ) -> None: ...
    @property
    def variables(self) -> int: ...
    @property
    def terms(self) -> int: ...
    def evaluate(self, values: Floats) -> Array: ...

# Rows

# Derivatives

# Reductions

# Optimizers

# Simulation
