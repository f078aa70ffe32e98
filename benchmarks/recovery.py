"""How often the defaults find exactly the true terms of a system from one noisy trajectory.

    python benchmarks/recovery.py                # beside pysindy; draws docs/images/recovery.png
    python benchmarks/recovery.py --conditions   # fastsindy alone, on other lengths, steps and kinds of noise

The library is every monomial up to the third degree, and noise is a share of each state's spread.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from recovery_systems import SYSTEMS, Array, on_attractor
from scipy.signal import lfilter
from tqdm import tqdm

import fastsindy as fs

Contender = Callable[[Array, float], list[Array]]  # a run counts if any of its models is right
Noise = Callable[[np.random.Generator, tuple[int, ...]], Array]

PLOT = Path(__file__).parent.parent / "docs/images/recovery.png"
SEEDS = 2
FINEST = 300  # samples a period; coarser records are cut from these


def correlated(share: float) -> Noise:
    return lambda rng, shape: lfilter([(1 - share**2) ** 0.5], [1, -share], rng.normal(size=shape), axis=0)


class Condition(NamedTuple):
    samples: int = 2000
    per_period: int = 100
    noise: Noise = correlated(0)


CONDITIONS = {
    "2,000 samples, 100 a period, white noise": Condition(),
    "500 samples": Condition(samples=500),
    "6,000 samples": Condition(samples=6000),
    "30 samples a period": Condition(samples=1800, per_period=30),
    "300 samples a period, 18,000 samples": Condition(samples=18_000, per_period=300),
    "Uniform noise": Condition(noise=lambda rng, shape: rng.uniform(-1, 1, shape) * 3**0.5),
    "Student's t noise, 3 degrees of freedom": Condition(
        noise=lambda rng, shape: rng.standard_t(3, shape) / 3**0.5
    ),
    "Spikes: 0.3% of the noise is 50 times as large": Condition(
        noise=lambda rng, shape: rng.normal(size=shape) * np.where(rng.random(shape) < 0.003, 50, 1)
    ),
    "AR(1) noise, correlation 0.5": Condition(noise=correlated(0.5)),
    "AR(1) noise, correlation 0.9": Condition(noise=correlated(0.9)),
}


def fastsindy_default(x: Array, step: float) -> list[Array]:
    return [fs.SINDy(fs.PolynomialLibrary(3)).fit(x, t=step).coefficients()]


def pysindy_default(x: Array, step: float) -> list[Array]:
    import pysindy as ps

    return [ps.SINDy(feature_library=ps.PolynomialLibrary(3)).fit(x, t=step).coefficients()]


def pysindy_weak_at_every_threshold(x: Array, step: float) -> list[Array]:
    import pysindy as ps

    np.random.seed(0)  # noqa: NPY002 - pysindy places its windows with the global generator
    grid = step * np.arange(len(x))
    library = ps.WeakPDELibrary(ps.PolynomialLibrary(3), spatiotemporal_grid=grid, K=400, H_xt=25 * step)
    rows = np.asarray(library.fit_transform(x)), np.asarray(library.convert_u_dot_integral(x))
    return [ps.STLSQ(threshold, alpha=0).fit(*rows).coef_ for threshold in np.geomspace(1e-3, 10, 17)]


CONTENDERS: dict[str, Contender] = {
    "fastsindy, defaults": fastsindy_default,
    "pysindy's weak form, best threshold in hindsight": pysindy_weak_at_every_threshold,
    "pysindy, defaults": pysindy_default,
}


def records(periods: int) -> Iterator[tuple[Array, float, Array]]:
    """For each system: a clean trajectory, its step, and the true coefficients."""
    for name in tqdm(SYSTEMS, leave=False, disable=None):
        system, start, period = on_attractor(name)
        yield system.path(start, period / FINEST, periods * FINEST), period / FINEST, system.coefficients


def success(
    contender: Contender, condition: Condition, level: float, record: tuple[Array, float, Array]
) -> float:
    """The percentage of seeds on which the terms are exactly right."""
    path, step, truth = record
    stride = FINEST // condition.per_period
    x = path[::stride][: condition.samples]
    noises = (
        condition.noise(np.random.default_rng([seed, round(1e4 * level)]), x.shape) for seed in range(SEEDS)
    )
    fits = (contender(x + level * x.std(axis=0) * noise, stride * step) for noise in noises)
    return 100 * float(
        np.mean([any(np.array_equal(fit != 0, truth != 0) for fit in models) for models in fits])
    )


def tabulate(cases: dict[str, tuple[Contender, Condition]], levels: list[float]) -> Array:
    """Prints a Markdown table, and returns its (cases, levels) percentages."""
    periods = max(condition.samples // condition.per_period for _, condition in cases.values())
    table: Array = np.mean(
        [
            [[success(*case, level, record) for level in levels] for case in cases.values()]
            for record in records(periods)
        ],
        axis=0,
    )
    print("| Noise |", " | ".join(f"{100 * level:g}%" for level in levels), "|")
    print("|---|" + "--:|" * len(levels))
    for name, row in zip(cases, table, strict=True):
        print(f"| {name} |", " | ".join(f"{share:.0f}" for share in row), "|")
    return table


def draw(levels: list[float], table: Array) -> None:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(figsize=(6.4, 4), layout="constrained")
    percents = [100 * level for level in levels]
    for name, row, marker in zip(CONTENDERS, table, "os^", strict=True):
        axes.semilogx(percents, row, marker=marker, label=name)
    axes.set_xticks(percents, [f"{percent:g}" for percent in percents])
    axes.set(
        xlabel="Noise, % of each state's spread", ylabel="Runs with exactly the true terms, %", ylim=(0, 104)
    )
    axes.set_title(f"{len(SYSTEMS)} systems, 2,000 samples each")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    PLOT.parent.mkdir(exist_ok=True)
    figure.savefig(PLOT, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--conditions", action="store_true")
    warnings.simplefilter("ignore")
    if parser.parse_args().conditions:
        tabulate(
            {name: (fastsindy_default, each) for name, each in CONDITIONS.items()},
            [0, 0.001, 0.01, 0.05, 0.1],
        )
    else:
        levels = [0.001, 0.01, 0.05, 0.1, 0.2]
        draw(levels, tabulate({name: (each, Condition()) for name, each in CONTENDERS.items()}, levels))
