"""Prints how many times faster a fit is than plain NumPy, well-tuned NumPy, LAPACK's QR and pysindy.

Each contender runs in a fresh process on all cores. The blocked ones get their best block size and their best
split of the cores between Python threads and BLAS threads.
"""

import argparse
import importlib
import multiprocessing
import os
import warnings
from functools import partial

import numpy_fits
from suite.workloads import WORKLOADS, Workload, lorenz
from timing import best_blocked_time, best_time

RIVALS = {"tuned": "tuned NumPy", "lapack_qr": "LAPACK QR", "plain": "plain NumPy", "pysindy": "pysindy"}
AS_ON_AN_AVX2_MACHINE = {
    "FASTSINDY_ISA": "avx2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def time_here(contender: str, work: Workload) -> float:
    warnings.simplefilter("ignore")
    if contender in ("fastsindy", "pysindy"):
        return best_time(partial(work.fit, importlib.import_module(contender)))
    if contender == "plain":
        return best_time(partial(numpy_fits.plain, work))
    return best_blocked_time(partial(getattr(numpy_fits, contender), work))


def seconds(contender: str, work: Workload) -> float:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(time_here, (contender, work))


def print_table(names: list[str], rivals: list[str]) -> None:
    print("| Workload | Snapshots | Terms | fastsindy |", *(f"{RIVALS[rival]} |" for rival in rivals))
    print("|---|" + "--:|" * (3 + len(rivals)))
    for name in names:
        work = WORKLOADS[name]()
        ours = seconds("fastsindy", work)
        ratios = (f"{seconds(rival, work) / ours:,.1f}× |" for rival in rivals)
        size = f"{len(work.x):,} | {numpy_fits.term_count(work)}"
        print(f"| {name} | {size} | {ours * 1e3:.3g} ms |", *ratios, flush=True)


def plot_against_snapshots(path: str, rivals: list[str]) -> None:
    from matplotlib.figure import Figure

    sizes = [1_000, 10_000, 100_000, 1_000_000]
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for contender in [*reversed(rivals), "fastsindy"]:
        times = [seconds(contender, lorenz(rows, 5)) for rows in sizes]
        axes.loglog(
            sizes, times, "o-", label=RIVALS.get(contender, contender), lw=1.2 + (contender not in RIVALS)
        )
    axes.set(xlabel="snapshots", ylabel="seconds for one fit", title="Lorenz system, 56 candidate terms")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--rivals", nargs="+", choices=RIVALS, default=list(RIVALS))
    parser.add_argument("--avx2", action="store_true", help="hold every contender to AVX2")
    parser.add_argument("--plot", metavar="PNG", help="plot time against snapshots instead")
    options = parser.parse_args()
    if options.avx2:
        os.environ.update(AS_ON_AN_AVX2_MACHINE)
    if options.plot:
        plot_against_snapshots(options.plot, options.rivals)
    else:
        print_table(options.workloads, options.rivals)
