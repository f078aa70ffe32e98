"""Files and Dask arrays give the fit that the same arrays give in memory."""

import dask.array as da
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import fastsindy as fs
from systems import assert_same_model, integrate, lorenz, lorenz_field, oscillator

ROWS = 2500
RNG = np.random.default_rng(0)
T = np.arange(ROWS) * 0.004
X = np.array(lorenz(ROWS, 0.004))
NOISY = X + 0.05 * RNG.normal(size=X.shape)
X_DOT = lorenz_field(X) + 0.1 * RNG.normal(size=X.shape)
UNEVEN = np.cumsum(RNG.uniform(0.002, 0.006, ROWS))
WEIGHTS = RNG.integers(0, 4, ROWS)
WITH_GAPS = np.delete(np.arange(ROWS + 300), np.r_[396:450, 794:900, 903:1000, 1800:1843]) * 0.004
HOLED = NOISY.copy()
HOLED[[0, 396, 397, 400, *range(700, 1300), 2000, ROWS - 1], 1] = np.nan


def dense(**settings):
    """Plain least squares, in which every row shows."""
    return fs.SINDy(optimizer=fs.STLSQ(0), **settings)


def stored(value, store):
    if isinstance(value, list):
        return [stored(item, store) for item in value]
    return store(value) if isinstance(value, np.ndarray) else value


def assert_same_fit(found, expected):
    assert found._fit.tally == expected._fit.tally
    assert found._fit.formulation == expected._fit.formulation
    assert found._fit.factor.rows == expected._fit.factor.rows
    assert_same_model(found.coefficients(), expected.coefficients())


def check(make, arguments, store):
    found = make().fit(**{name: stored(value, store) for name, value in arguments.items()})
    expected = make().fit(**arguments)
    assert_same_fit(found, expected)
    return found, expected


FORMS = {
    "defaults, clean": (fs.SINDy, {"x": X, "t": 0.004}),
    "defaults, noisy": (fs.SINDy, {"x": NOISY, "t": T}),
    "every argument": (
        dense,
        {"x": X, "t": UNEVEN, "x_dot": X_DOT, "u": np.sin(T), "sample_weight": WEIGHTS},
    ),
    "integers": (dense, {"x": (X * 1000).astype(np.int32), "t": np.arange(ROWS, dtype=np.uint16)}),
    "float32": (dense, {"x": NOISY.astype(np.float32), "t": T.astype(np.float32)}),
    "one state": (dense, {"x": NOISY[:, 0], "t": T[:, None]}),
    "stack": (
        dense,
        {"x": NOISY.reshape(5, -1, 3), "t": UNEVEN.reshape(5, -1), "u": np.sin(T).reshape(5, -1)},
    ),
    "list": (
        dense,
        {"x": [NOISY[:40], NOISY[40:2000], NOISY[2000:]], "t": [0.004, T[40:2000], UNEVEN[2000:]]},
    ),
}


@pytest.mark.parametrize(("make", "arguments"), FORMS.values(), ids=FORMS)
def test_each_kind_of_storage(make, arguments, any_store):
    check(make, arguments, any_store)


def differences(order=4, **settings):
    return dense(differentiation_method=fs.FiniteDifference(order), **settings)


def timed():
    return fs.SINDy(fs.TermLibrary("x0", "x1", "t", "sin(t)"), fs.STLSQ(0))


CASES = {
    "wide stencil": (lambda: differences(10), {"x": NOISY, "t": UNEVEN}),
    "smoothed": (lambda: dense(differentiation_method=fs.SmoothedFiniteDifference()), {"x": NOISY, "t": T}),
    "second order": (lambda: differences(order=2).set_params(order=2), {"x": NOISY[:, :2], "t": 0.004}),
    "second order, weak": (lambda: fs.WeakSINDy(None, fs.STLSQ(0), order=2), {"x": NOISY[:, 0], "t": 0.004}),
    "weak, uneven": (lambda: fs.WeakSINDy(None, fs.STLSQ(0)), {"x": NOISY, "t": UNEVEN, "sample_weight": T}),
    "map": (lambda: fs.DiscreteSINDy(None, fs.STLSQ(0)), {"x": NOISY, "u": np.cos(T)}),
    "pairs": (lambda: fs.DiscreteSINDy(None, fs.STLSQ(0)), {"x": X[:-1], "x_next": NOISY[1:]}),
    "gaps": (differences, {"x": NOISY, "t": WITH_GAPS}),
    "gaps, by default": (dense, {"x": NOISY, "t": WITH_GAPS}),
    "omitted": (lambda: differences(nan_policy="omit"), {"x": HOLED, "t": UNEVEN}),
    "omitted, by default": (lambda: dense(nan_policy="omit"), {"x": HOLED, "t": WITH_GAPS}),
    "omitted targets": (lambda: dense(nan_policy="omit"), {"x": X, "x_dot": HOLED}),
    "time in the terms": (timed, {"x": NOISY, "t": T + 5}),
    "uneven time in the terms": (timed, {"x": NOISY, "t": UNEVEN + 5}),
    "gaps in the terms' time": (timed, {"x": NOISY, "t": WITH_GAPS + 5}),
    "a clock's nanoseconds": (differences, {"x": NOISY, "t": 2**60 + (UNEVEN * 1e4).astype(np.int64)}),
    "shared times": (differences, {"x": NOISY.reshape(2, -1, 3), "t": UNEVEN[: ROWS // 2]}),
    "a number for each": (
        differences,
        {"x": NOISY.reshape(2, -1, 3), "t": np.array([0.004, 0.005]), "sample_weight": np.array([1, 3])},
    ),
    "many short runs": (differences, {"x": NOISY.reshape(125, -1, 3), "t": 0.004}),
    "big-endian": (differences, {"x": NOISY.astype(">f8"), "t": 0.004, "sample_weight": 2}),
}


@pytest.mark.parametrize(("make", "arguments"), CASES.values(), ids=CASES)
def test_across_chunk_edges(make, arguments, store):
    check(make, arguments, store)


@pytest.mark.parametrize("x", [NOISY, X, NOISY.reshape(5, -1, 3)], ids=["weak", "differences", "stack"])
def test_an_ensemble_gets_the_same_parts(x, store):
    def make():
        return fs.SINDy(optimizer=fs.Ensemble(fs.STLSQ(0.1), n_models=10, random_state=0))

    found, expected = check(make, {"x": x, "t": 0.004}, store)
    assert [part.rows for part in found._fit.factor.parts] == [
        part.rows for part in expected._fit.factor.parts
    ]
    np.testing.assert_allclose(found.coefficient_intervals(), expected.coefficient_intervals(), rtol=1e-8)


def test_every_kind_at_once(stores, small_chunks):
    arguments = {"x": X, "x_dot": X_DOT, "u": np.sin(T), "t": UNEVEN, "sample_weight": WEIGHTS}
    kinds = [*stores.values(), np.asarray]
    expected = dense().fit(**arguments)
    for turn in range(len(kinds)):
        mixed = {name: kinds[i - turn](value) for i, (name, value) in enumerate(arguments.items())}
        assert_same_fit(dense().fit(**mixed), expected)
    runs = np.split(NOISY, len(kinds))
    assert_same_fit(
        dense().fit([k(x) for k, x in zip(kinds, runs, strict=True)], 0.004), dense().fit(runs, 0.004)
    )


def test_score_and_partial_fit(any_store):
    found, expected = fs.SINDy(), fs.SINDy()
    for batch in np.split(NOISY, 2):
        found.partial_fit(any_store(batch), 0.004)
        expected.partial_fit(batch, 0.004)
    assert_same_fit(found, expected)
    assert found.score(any_store(NOISY), any_store(T)) == pytest.approx(expected.score(NOISY, T), rel=1e-10)


def test_whatever_needs_all_rows_anyway_reads_them(any_store):
    x = oscillator(T)
    np.testing.assert_array_equal(
        fs.SpectralDerivative()(any_store(x), any_store(T)), fs.SpectralDerivative()(x, T)
    )
    model = fs.SINDy().fit(x, T)
    np.testing.assert_array_equal(model.predict(any_store(x)), model.predict(x))
    expected = fs.SINDy().fit(x, T).refine(x[:500], T[:500]).coefficients()
    assert_same_model(model.refine(any_store(x[:500]), any_store(T[:500])).coefficients(), expected)


def cuts(total):
    edges = st.lists(st.integers(0, total), max_size=12)
    return edges.map(lambda inner: tuple(np.diff([0, *sorted(inner), total]).tolist()))


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cuts(300), cuts(3), cuts(300), st.sampled_from([2, 8, None]))
def test_any_dask_chunking(monkeypatch, rows, columns, time_rows, order):
    monkeypatch.setattr("fastsindy.data.chunks.LEAST_TASK_BYTES", 1)
    model = differences(order) if order else dense()
    x, t = NOISY[::4][:300], UNEVEN[:300]
    expected = model.fit(x, t).coefficients()
    found = model.fit(da.from_array(x, (rows, columns)), da.from_array(t, (time_rows,))).coefficients()
    assert_same_model(found, expected)


def test_dask_blocks_of_one_row_or_of_unknown_size(small_chunks):
    x = NOISY[::10]
    expected = differences().fit(x, 0.04)
    assert_same_fit(differences().fit(da.from_array(x, (1, 3)), 0.04), expected)
    lazy = da.from_array(x, (50, 3))
    selected = lazy[lazy[:, 0] < np.inf]
    assert_same_fit(differences().fit(selected, 0.04), expected)
    assert np.isnan(selected.shape[0])


@pytest.mark.parametrize(("gap", "fast"), [(1, True), (0.003, False)])
def test_the_fast_way_is_kept_only_where_it_is_proven(gap, fast, stores, store, monkeypatch):
    monkeypatch.setattr("fastsindy.data.chunks.FILE_CHUNK_BYTES", 200_000)
    monkeypatch.setattr("fastsindy.data.chunks.LEAST_TASK_BYTES", 200_000)
    x = np.random.default_rng(0).normal(size=(20_000, 3))
    x[:, 1] = x[:, 0] + gap * x[:, 1]
    x_dot = np.column_stack([x[:, 0] ** 3 - 2 * x[:, 1] ** 3, x[:, 0], x[:, 2]])
    model = fs.SINDy(fs.PolynomialLibrary(3), fs.STLSQ(0.05)).fit(store(x), x_dot=store(x_dot))
    truth = np.zeros((3, 20))
    truth[[0, 0, 1, 2], [10, 16, 1, 3]] = 1, -2, 1, 1
    assert model._fit.factor.is_exact != fast
    assert_same_model(model.coefficients(), truth)


ORBIT = integrate(lambda z: [z[1], -z[0] - z[0] ** 3], [1.5, 0], np.arange(3000) * 0.3)
BLURRED = ORBIT + 1e-3 * RNG.normal(size=ORBIT.shape)


@pytest.mark.parametrize(
    "arguments",
    [
        {"x": ORBIT, "t": 0.3},
        {"x": ORBIT.reshape(-1, 3, 2)[:300], "t": 0.3},
        {"x": BLURRED, "t": 0.3},
        {"x": BLURRED[:-1], "x_next": BLURRED[1:], "t": 0.3},
        {"x": BLURRED[:2997].reshape(9, -1, 2), "x_next": BLURRED[1:2998].reshape(9, -1, 2), "t": 0.3},
    ],
    ids=["coarse", "short runs", "noisy", "noisy pairs", "stacks of pairs"],
)
def test_a_hamiltonian_follows_the_same_guide(arguments, store):
    model = fs.HamiltonianSINDy(fs.TermLibrary("x0**2", "x1**2", "x0**4"), fs.STLSQ(0))
    expected = model.fit(**arguments).coefficients()
    found = model.fit(**{name: stored(value, store) for name, value in arguments.items()}).coefficients()
    assert_same_model(found, expected, 1e-11)
