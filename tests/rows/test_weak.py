"""The weak form's rows, against sums written out in NumPy."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

import fastsindy as fs
from fastsindy.data.recording import read_recording
from fastsindy.derivatives.base import Stencil
from fastsindy.formulations.base import TargetQuality
from fastsindy.formulations.weak import WeakForm
from fastsindy.reduce.reduce import Reduction
from systems import monomials

PROGRAM = fs.PolynomialLibrary(3).terms(("x", "y")).program


def form(half_width, step=1.0, order=1, states=2):
    stencil = Stencil(3, 6) if order == 2 else Stencil(0, 0)
    return WeakForm(
        order,
        stencil,
        half_width,
        step,
        half_width,
        half_width,
        0.0,
        6,
        (),
        (),
        0.0,
        (0.0,) * states,
        TargetQuality(),
    )


def factor_of(weak, segments, program=PROGRAM):
    return Reduction(weak, program, segments, 1).by_reflections()


def products(factor):
    return factor.r.T @ factor.r + np.diag(np.r_[np.zeros(factor.n_terms), factor.residual**2])


@pytest.mark.parametrize("half_width", [20, 47, 401])
def test_rows_are_weighted_integrals(half_width):
    rng = np.random.default_rng(0)
    stride = (half_width + 1) // 3
    x = rng.normal(size=(2 * half_width + 1 + 300 * stride, 2))
    weight = rng.uniform(0.5, 2, len(x))
    s = np.arange(-half_width, half_width + 1) / (half_width + 1)
    area = np.sum((1 - s**2) ** 8)
    phi, slope = (1 - s**2) ** 8 / area, -16 * s * (1 - s**2) ** 7 / area / (0.1 * (half_width + 1))

    def windows(a):
        return sliding_window_view(a, len(s), axis=0)[::stride]

    variance = (1 + 2 * windows(np.mean(((x - 0.5) / 2) ** 2, axis=1)) @ phi) * (windows(1 / weight) @ phi)
    weak = replace(form(half_width, 0.1), centre=(0.5, 0.5), spread=(2.0, 2.0))
    factor = factor_of(weak, read_recording(x, 0.1, None, None, weight, threads=1).segments)
    for found, signs in ((factor, 1), (factor.noise, (-1.0) ** np.arange(len(s)))):
        rows = np.c_[windows(monomials(x, 3)) @ (phi * signs), -windows(x) @ (slope * signs)]
        np.testing.assert_allclose(
            products(found)[:10], (rows.T @ (rows / variance[:, None]))[:10], atol=1e-4
        )


@given(st.integers(2, 60), st.sampled_from([0, 0.8]), st.sampled_from([1, 2]))
def test_windows_are_exact_on_polynomials(half_width, jitter, order):
    t = np.cumsum(1 + jitter * np.random.default_rng(0).uniform(-1, 1, 400)) / 400
    program = fs.TermLibrary("t**3" if order == 1 else "t**2").terms(("x", "x_t")[:order]).program
    factor = factor_of(
        form(half_width, 1 / 400, order, 1), read_recording(t**4, t, threads=1).segments, program
    )
    assert factor.r[0, 1] / factor.r[0, 0] == pytest.approx(4 if order == 1 else 12, rel=1e-9)


@given(st.integers(2, 40), st.lists(st.integers(0, 500), max_size=4), st.booleans())
def test_chunks_give_the_rows_of_the_whole(half_width, cuts, even):
    rng = np.random.default_rng(0)
    t = 1.0 if even else rng.uniform(0.5, 1.5, 500).cumsum()
    (whole,) = read_recording(rng.normal(size=(500, 2)), t, threads=1).segments
    weak = replace(form(half_width), centre=(0, 0), spread=(1, 1), roughness=0.7, noise=(0.3, 0.2))
    edges, chunks = [0, *sorted(cuts), 500], []
    for begin, end in pairwise(edges):
        first = max(begin - weak.reach, 0)
        chunk = whole.cut(first, min(end + weak.reach, 500))
        chunks.append(
            chunk._replace(step=whole.step, begin=begin - first, end=end - first, offset=first, length=500)
        )
    joined, expected = factor_of(weak, chunks), factor_of(weak, [whole])
    assert joined.rows == expected.rows
    assert joined.independent_rows == pytest.approx(expected.independent_rows)
    np.testing.assert_allclose(products(joined), products(expected), atol=1e-10)
