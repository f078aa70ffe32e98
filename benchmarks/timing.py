"""How the comparison scripts time a call."""

import time
from collections.abc import Callable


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
