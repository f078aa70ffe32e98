"""The interface that every variant of the core has."""

lanes: int
eigen_version: tuple[int, int, int]
openmp_version: int | None

def available_threads() -> int: ...

# Terms

# Rows

# Derivatives

# Reductions

# Optimizers

# Simulation
