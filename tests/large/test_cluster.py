"""A real cluster of worker processes on this machine."""

import os
import signal

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster, wait

import fastsindy as fs
from fastsindy.data import dask_graph
from fastsindy.data.chunks import plan_chunks
from fastsindy.data.passes import run_pass
from fastsindy.data.recording import read_recording
from systems import assert_same_model, lorenz

X = lorenz(60_000) + 0.05 * np.random.default_rng(0).normal(size=(60_000, 3))


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 100}
    # Without a dashboard the scheduler still serves HTTP, and must not claim the usual port for it.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, scheduler_kwargs=scheduler, **settings) as cluster,
        Client(cluster) as client,
    ):
        yield client


def dense(library=None):
    return fs.SINDy(library, fs.STLSQ(0), differentiation_method=fs.FiniteDifference(4))


def test_defaults_on_a_list_with_uneven_blocks(client):
    runs = [da.from_array(X[:40_000], ((3, 15_000, 1, 24_996), (1, 2))), da.from_array(X[40_000:], (7000, 3))]
    expected = fs.SINDy().fit([X[:40_000], X[40_000:]], 0.002)
    assert_same_model(fs.SINDy().fit(runs, 0.002).coefficients(), expected.coefficients())


def test_python_functions_and_files_reach_the_workers(client, stores):
    library = fs.CustomLibrary([lambda a: a, lambda a: np.interp(a, [-20, 0, 50], [0, 1, 0])])
    u, weights = np.sin(np.arange(len(X))), 3.0
    found = dense(library).fit(
        da.from_array(X, (20_000, 3)), 0.002, u=stores["h5py"](u), sample_weight=weights
    )
    assert_same_model(found.coefficients(), dense(library).fit(X, 0.002, u=u).coefficients())


def test_an_error_names_the_true_row(client):
    x = X.copy()
    x[45_678, 1] = np.nan
    with pytest.raises(ValueError, match="x holds NaN in row 45678"):
        dense().fit(da.from_array(x, (20_000, 3)), 0.002)


def test_only_factors_and_margins_travel(client):
    x = da.random.default_rng(0).normal(size=(1_600_000, 3), chunks=(200_000, 3)).persist()
    wait(x)
    client.rebalance()
    client.run(lambda dask_worker: dask_worker.transfer_incoming_log.clear())
    dense().fit(x, 0.002)
    logs = client.run(lambda dask_worker: list(dask_worker.transfer_incoming_log)).values()
    sizes = [size for log in logs for transfer in log for size in transfer["keys"].values()]
    assert sizes
    assert max(sizes) < 5000


def test_each_task_takes_one_thread(client):
    chunks = plan_chunks(read_recording(da.from_array(X, (20_000, 3)), 1.0).segments)
    (seen,) = run_pass(
        "", chunks, lambda _, threads, __: {(threads, os.getpid())}, lambda *s: set().union(*s), 8
    )
    assert {threads for threads, _ in seen} == {1}
    assert os.getpid() not in {process for _, process in seen}


@pytest.mark.parametrize("scheduler", [None, "threads", "synchronous"])
def test_progress_counts_finished_chunks(client, scheduler, monkeypatch):
    monkeypatch.setattr(dask_graph, "is_watched", lambda: True)
    chunks = plan_chunks(read_recording(da.from_array(X, (20_000, 3)), 1.0).segments)
    advances = []
    with dask.config.set({"scheduler": scheduler} if scheduler else {}):
        total = dask_graph.run_on_dask(
            chunks, lambda c, *_: len(c[0].segment.x), lambda *n: sum(n), advances.append
        )
    assert total == sum(advances) == len(X)


def test_a_worker_is_killed_partway(client, tmp_path):
    workers, marker = set(client.run(os.getpid).values()), tmp_path / "killed"

    def dying_once(block, block_id):
        if block_id[0] == 7 and not marker.exists():
            marker.write_text(str(os.getpid()))
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return block

    x = da.from_array(X, (6000, 3)).map_blocks(dying_once, meta=np.empty((0, 0)))
    assert_same_model(dense().fit(x, 0.002).coefficients(), dense().fit(X, 0.002).coefficients())
    assert int(marker.read_text()) in workers
