"""How many threads a call may use."""

import functools
import math
from pathlib import Path

from fastsindy._native import core
from fastsindy.parameters import whole_number

_MOST_JOBS = 1024
_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))  # versions 2 and 1


@functools.cache
def container_quota(root: Path = _CGROUP) -> int:
    """The cores' worth of time that a container allows, which OpenMP does not look at."""
    for names in _QUOTA_FILES:
        try:
            quota, period = " ".join((root / name).read_text() for name in names).split()
        except OSError:
            continue
        if quota.isdigit():
            return math.ceil(int(quota) / int(period))
    return _MOST_JOBS


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every core that the process may use, -2 all but one, and so on."""
    available = min(core.available_threads(), container_quota())
    if n_jobs is None:
        return available
    jobs = whole_number(n_jobs, "n_jobs", -_MOST_JOBS, _MOST_JOBS)
    if jobs == 0:
        raise ValueError("n_jobs must not be 0: give 1 for one thread, or None for every core")
    return jobs if jobs > 0 else max(available + 1 + jobs, 1)
