import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastsindy as fs
from fastsindy.data.recording import read_recording
from fastsindy.derivatives.base import Stencil
from fastsindy.derivatives.probe import Probe, sampled_rows
from systems import lorenz, noisy


def segments_of(x, t):
    return read_recording(x, t, threads=1).segments


def circle(t):
    return np.column_stack([np.cos(t), np.sin(t)])


@pytest.mark.parametrize("level", [1e-6, 1e-3, 0.1])
@pytest.mark.parametrize("jitter", [0, 0.7])
def test_noise_and_time_scale_of_a_circle(level, jitter):
    t = 0.02 * np.cumsum(1 + jitter * np.random.default_rng(1).uniform(-1, 1, 20_000))
    probe = Probe.of(segments_of(noisy(circle(t), level), t))
    np.testing.assert_allclose(probe.noise, level, rtol=0.1)
    assert probe.time_scale == pytest.approx(np.arccos(1 - 0.25 / 2), rel=0.05)
    assert probe.smooth == probe.white == (False, False)


@pytest.mark.parametrize("derivative", [1, 2])
@pytest.mark.parametrize(
    "stencil", [Stencil(1, 2), Stencil(2, 4), Stencil(4, 8), Stencil(5, 4), Stencil(8, 6)]
)
def test_truncation_matches_the_stencils_true_error(stencil, derivative):
    t, factor = 0.15 * np.arange(3000), 1.1 if stencil.degree == 2 * stencil.half_width else 3
    segments = segments_of(circle(t), 0.15)
    error = stencil.differentiate(segments[0], derivative, 1) - circle(t + derivative * np.pi / 2)
    ratio = Probe.of(segments, derivative).truncation_of(stencil)[0] / (error[10:-10, 0].std() * np.sqrt(2))
    assert 1 / factor < ratio < factor


def test_a_coarse_grid_is_not_mistaken_for_noise():
    probe = Probe.of(segments_of(circle(1.2 * np.arange(500)), 1.2))
    assert probe.white_noise == 0
    assert not any(probe.white)


@given(st.lists(st.integers(1, 30_000), min_size=1, max_size=4), st.booleans())
def test_the_sampled_rows_alone_give_the_same_probe(lengths, even):
    rng = np.random.default_rng(0)
    xs = [rng.normal(size=(length + 2, 2)).cumsum(axis=0) for length in lengths]
    whole = segments_of(xs, [0.1 if even else rng.uniform(1, 2, len(x)).cumsum() for x in xs])
    rows = sampled_rows([len(x) for x in xs])
    excerpts = [
        s._replace(x=s.x[r], times=None if s.times is None else s.times[r], end=0)
        for s, r in zip(whole, rows, strict=True)
    ]
    assert sum(map(len, rows)) <= 128 * 41
    assert Probe.of(excerpts) == Probe.of(whole)


def test_the_default_follows_the_noise_and_the_summary_says_so():
    x = lorenz(5000)
    assert "finite differences of order" in str(fs.SINDy().fit(x, 0.002).summary())
    assert "weak form" in str(fs.SINDy().fit(noisy(x, 0.01), 0.002).summary())
