"""How the comparison scripts time a call."""

import time
from collections.abc import Callable
from functools import partial

from threadpoolctl import threadpool_limits

from fastsindy.threads import thread_count


def best_time(call: Callable[[], object], budget: float = 1.0) -> float:
    """The least seconds that a call takes, over about `budget` seconds of calls and at least one."""
    times: list[float] = []
    spent = 0.0
    while not times or spent < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
        spent += times[-1]
    return min(times)


def best_blocked_time(fit: Callable[[int, int], object]) -> float:
    """Of fit(block size, threads), at its best size and split of the cores between Python and BLAS."""

    def timed(size: int, threads: int, blas_threads: int, budget: float = 0.05) -> float:
        with threadpool_limits(blas_threads):
            return best_time(partial(fit, size, threads), budget)

    cores = thread_count(None)
    settings = [(size, *split) for size in (1024, 4096, 16384) for split in {(1, 1), (cores, 1), (1, cores)}]
    return timed(*min(settings, key=lambda setting: timed(*setting)), budget=1.0)
