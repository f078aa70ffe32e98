"""Measures streams, files under a memory cap, and Dask, on Lorenz data. It needs Linux."""

import argparse
import multiprocessing
import os
import pickle
import re
import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import numpy_fits
from suite.workloads import STEP, THRESHOLD, Workload, lorenz
from timing import best_time

import fastsindy as fs
from fastsindy.threads import thread_count
from fastsindy.types import Array

ROWS = 2_000_000  # of the trajectory, which is repeated for more


def new_model(degree: int) -> fs.SINDy:
    return fs.SINDy(
        fs.PolynomialLibrary(degree), fs.STLSQ(THRESHOLD), differentiation_method=fs.FiniteDifference()
    )


def megabytes(field: str) -> float:
    (kilobytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) * 1024 / 1e6


def stream(snapshots: int, batch_rows: int, degree: int) -> None:
    """partial_fit on batches that lie ready in memory, against one fit of them all."""
    work = lorenz(ROWS, degree)
    assert work.x_dot is not None
    in_memory = ROWS / best_time(lambda: new_model(degree).fit(work.x, x_dot=work.x_dot), 0.5)
    model, batches, resident = new_model(degree), snapshots // batch_rows, []
    start = time.perf_counter()
    for batch in range(batches):
        first = batch % (ROWS // batch_rows) * batch_rows
        model.partial_fit(work.x[first : first + batch_rows], x_dot=work.x_dot[first : first + batch_rows])
        if batch in (batches // 100, batches - 1):
            resident.append(megabytes("VmRSS"))
    seconds = time.perf_counter() - start
    expected = work.fit(fs)
    error = np.abs(model.coefficients() - expected)[expected != 0] / np.abs(expected[expected != 0])
    print(
        f"{batches * batch_rows:,} snapshots, {expected.shape[1]} terms, batches of {batch_rows:,}: "
        f"{seconds:.2f} s, {batches * batch_rows / seconds / in_memory:.0%} of the best rate in memory "
        f"({in_memory / 1e6:.0f} million a second); resident {resident[0]:.1f} MB after 1% and "
        f"{resident[-1]:.1f} MB at the end; coefficients within {error.max():.0e}"
    )


def open_array(kind: str, path: Path, shape: tuple[int, int] | None = None) -> Any:
    """For writing if a shape is given."""
    if kind == "memmap":
        return np.lib.format.open_memmap(path, "w+" if shape else "r", np.float64, shape)
    if kind == "h5py":
        import h5py

        if shape:
            return h5py.File(path, "w").create_dataset("x", shape, np.float64, chunks=(50_000, 3))
        return h5py.File(path)["x"]
    import zarr

    if shape:
        return zarr.open_array(path, mode="w", shape=shape, dtype=np.float64, chunks=(250_000, 3))
    return zarr.open_array(path, mode="r")


def fit_under_cap(kind: str, path: Path, cap: int, degree: int) -> tuple[float, float, float]:
    """The seconds, and the resident megabytes before the fit and at their peak."""
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    x, before = open_array(kind, path), megabytes("VmRSS")
    return best_time(lambda: new_model(degree).fit(x, STEP), 0), before, megabytes("VmHWM")


def file(kind: str, gigabytes: float, cap_megabytes: int, degree: int) -> None:
    """A file that has just been written, so that it may lie in the system's cache."""
    x = lorenz(ROWS, degree).x
    rows = round(gigabytes * 1e9 / x.nbytes) * ROWS
    in_memory = ROWS / best_time(lambda: new_model(degree).fit(x, STEP), 0.5)
    with tempfile.TemporaryDirectory() as folder:
        array = open_array(kind, path := Path(folder, kind), (rows, 3))
        for first in range(0, rows, ROWS):
            array[first : first + ROWS] = x
        del array
        os.sync()  # or writing it out would compete with the fit
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            seconds, before, peak = pool.apply(fit_under_cap, (kind, path, cap_megabytes * 10**6, degree))
    print(
        f"{kind}, {rows * 24 / 1e9:.1f} GB, degree {degree}, capped at {cap_megabytes} MB: {seconds:.2f} s, "
        f"{rows * 24 / seconds / 1e9:.2f} GB/s, {rows / seconds / in_memory:.0%} of the rate in memory; "
        f"resident {before:.0f} MB before and {peak:.0f} MB at most"
    )


def block_products(x: Array, x_dot: Array, degree: int) -> Array:
    blocks = numpy_fits.transposed_blocks(Workload(x, x_dot, degree), 0, len(x), 4096)
    return np.asarray(sum(block @ block.T for block in blocks))[None]


def with_map_blocks(x: Any, x_dot: Any, degree: int) -> Array:
    """The same fit in dask.array, with each block's ΘᵀΘ summed as tuned NumPy does it."""
    p = numpy_fits.term_count(Workload(np.empty((0, 3)), None, degree))
    chunks = ((1,) * x.numblocks[0], p + 3, p + 3)
    products = x.map_blocks(
        block_products, x_dot, degree, new_axis=2, chunks=chunks, meta=np.empty((0, 0, 0))
    )
    gram, right = np.hsplit(products.sum(axis=0).compute()[:p], [p])
    return numpy_fits.threshold(lambda terms, j: np.linalg.solve(gram[terms][:, terms], right[terms, j]))


def on_dask(scheduler: str, snapshots: int, block_rows: int, degree: int) -> None:
    """Arrays that are persisted, so that neither side pays for making them."""
    import dask
    import dask.array as da
    from distributed import Client
    from threadpoolctl import threadpool_limits

    cores, work = thread_count(None), lorenz(block_rows, degree)
    cluster: Callable[..., Any] = Client
    with (
        cluster(n_workers=cores, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
        if scheduler == "distributed"
        else threadpool_limits(1)
    ):
        make: Any = da.empty((snapshots // block_rows * block_rows, 6), chunks=(block_rows, 6))
        both = make.map_blocks(partial(_lorenz_block, block_rows), dtype=float)
        x, x_dot = dask.persist(*(both[:, i : i + 3].map_blocks(np.copy) for i in (0, 3)))  # type: ignore[attr-defined, no-untyped-call]
        model = new_model(degree).fit(x, x_dot=x_dot)
        np.testing.assert_allclose(model.coefficients(), with_map_blocks(x, x_dot, degree), rtol=1e-6)
        ours = best_time(lambda: model.fit(x, x_dot=x_dot))
        theirs = best_time(lambda: with_map_blocks(x, x_dot, degree), 2)
    print(
        f"{scheduler}, {len(x):,} rows in blocks of {block_rows:,}, {numpy_fits.term_count(work)} terms: "
        f"{ours * 1e3:.0f} ms, {theirs / ours:.1f}× map_blocks; a factor is "
        f"{len(pickle.dumps(model._fitted().factor)):,} bytes and the terms are "
        f"{len(pickle.dumps(model._fitted().terms)):,}"
    )


def _lorenz_block(rows: int, _: Array) -> Array:
    work = lorenz(rows, 1)
    assert work.x_dot is not None
    return np.hstack([work.x, work.x_dot])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["stream", "memmap", "h5py", "zarr", "threads", "distributed"])
    parser.add_argument("--degree", type=int, default=5, help="5 gives 56 terms, and 2 gives 10")
    parser.add_argument("--snapshots", type=float, help="1e9 for a stream, and 2e7 on Dask")
    parser.add_argument("--rows", type=int, default=500_000, help="in a batch or a Dask block")
    parser.add_argument("--gigabytes", type=float, default=2.4, help="in a file")
    parser.add_argument("--cap", type=int, default=500, help="megabytes that the fit of a file may allocate")
    options = parser.parse_args()
    if options.what == "stream":
        stream(int(options.snapshots or 1e9), options.rows, options.degree)
    elif options.what in ("threads", "distributed"):
        on_dask(options.what, int(options.snapshots or 2e7), options.rows, options.degree)
    else:
        file(options.what, options.gigabytes, options.cap, options.degree)
