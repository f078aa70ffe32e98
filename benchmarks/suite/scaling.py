"""Time and peak memory of a fit, against snapshots, terms and threads."""

from typing import Any, ClassVar

import fastsindy

from .workloads import Workload, ring


class _Fit:
    workload: Workload
    settings: dict[str, Any]

    def time_fit(self, *_: object) -> None:
        self.workload.fit(fastsindy, **self.settings)

    def peakmem_fit(self, *_: object) -> None:
        self.workload.fit(fastsindy, **self.settings)


class Snapshots(_Fit):
    params: ClassVar = [[1_000, 100_000, 1_000_000, 10_000_000], ["auto", "householder"]]
    param_names = ("snapshots", "reduction")

    def setup(self, snapshots: int, reduction: str) -> None:
        self.workload, self.settings = ring(snapshots, 5, 3), {"reduction": reduction}


class Terms(_Fit):
    shapes: ClassVar = {15: (4, 2), 56: (5, 3), 286: (10, 3), 861: (40, 2)}
    params: ClassVar = [list(shapes), ["auto", "householder"]]
    param_names = ("terms", "reduction")

    def setup(self, terms: int, reduction: str) -> None:
        self.workload, self.settings = ring(50_000, *self.shapes[terms]), {"reduction": reduction}


class Threads(_Fit):
    params: ClassVar = [[1, 2, 4, 8], ["auto", "householder"]]
    param_names = ("threads", "reduction")

    def setup(self, threads: int, reduction: str) -> None:
        self.workload, self.settings = ring(200_000, 10, 3), {"n_jobs": threads, "reduction": reduction}
