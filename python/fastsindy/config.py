"""What this installation runs on."""

import platform

import numpy as np

from fastsindy._native import core, runnable_variants, variant
from fastsindy.threads import thread_count

__version__ = "0.1.0"


def show_config() -> None:
    """Prints which variant of the core runs, on how many threads, and what it was built with."""
    print(f"fastsindy {__version__}")
    print(f"instruction set: {variant} (this machine can run: {', '.join(runnable_variants())})")
    print(f"threads: {thread_count(None)}")
    print(f"OpenMP: {core.openmp_version or 'not built in'}")
    print(f"Eigen: {'.'.join(map(str, core.eigen_version))}")
    print(f"NumPy: {np.__version__}")
    print(f"Python: {platform.python_version()} on {platform.system()} {platform.machine()}")
