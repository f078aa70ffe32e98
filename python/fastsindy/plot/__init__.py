"""Pictures of a fitted model. Each function draws on `ax`, or on new axes, and returns the axes."""

from fastsindy.plot.motion import phase_portrait, simulation, validation
from fastsindy.plot.terms import coefficients, inclusion, selection_path

__all__ = ["coefficients", "inclusion", "phase_portrait", "selection_path", "simulation", "validation"]
