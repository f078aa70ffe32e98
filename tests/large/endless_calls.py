"""Calls that would run for minutes. Each is sent a real Ctrl-C, and a line says how it ended."""

import os
import signal
import sys
import threading
import time

import dask.array as da
import numpy as np

import fastsindy as fs

RNG = np.random.default_rng(0)
X = RNG.normal(size=(100, 2))
ENDLESS = np.broadcast_to([1.0, 2.0], (10**12, 2))  # zero strides take no memory
WIDE = np.lib.stride_tricks.sliding_window_view(RNG.normal(size=10**6), 99)  # 5,050 quadratic terms


class SlowFile:
    shape, dtype, chunks = (10**7, 2), ENDLESS.dtype, None

    def __init__(self):
        self.closed = threading.Event()

    def __getitem__(self, key):
        self.closed.wait(60)
        return ENDLESS[key]


def fit_a_slow_file(model):
    file = SlowFile()
    try:
        model.fit(file, x_dot=file)
    finally:
        file.closed.set()


def fit_on_dask(model):
    x = da.broadcast_to(da.from_array(X[0]), ENDLESS.shape, chunks=(10**11, 2))
    model.fit(x, x_dot=x)


def fit_wide(model, **settings):
    model.set_params(feature_library=fs.PolynomialLibrary(2), **settings).fit(WIDE, x_dot=WIDE)


CALLS = {
    "fit": lambda model: model.fit(ENDLESS, x_dot=ENDLESS),
    "partial_fit": lambda model: model.partial_fit(ENDLESS, x_dot=ENDLESS),
    "score": lambda model: model.score(ENDLESS, x_dot=ENDLESS),
    "file": fit_a_slow_file,
    "dask": fit_on_dask,
    "5,050 terms": fit_wide,
    "5,050 terms, reflected": lambda model: fit_wide(model, reduction="householder"),
    "selection": lambda model: model.set_params(
        feature_library=fs.PolynomialLibrary(2), optimizer=fs.Ensemble(fs.SSR(), n_models=5000)
    ).fit(WIDE[:2000, :16], x_dot=WIDE[2000:4000, :16]),
    "simulate": lambda model: model.simulate([1, 0], np.linspace(0, 1e8, 10**6)),
}


def interrupt(call, delay):
    """The seconds from the signal to the KeyboardInterrupt, and whether the model is as it was."""
    model = fs.SINDy(fs.PolynomialLibrary(1), fs.STLSQ()).fit(X, x_dot=X[:, ::-1] * [1, -1])
    before, start = model._fit, time.monotonic()
    threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        call(model)
    except KeyboardInterrupt:
        return time.monotonic() - start - delay, model._fit is before
    raise AssertionError("the call ended by itself")


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    for name, call in CALLS.items():
        print(name, *interrupt(call, float(sys.argv[1])), sep="\t", flush=True)
