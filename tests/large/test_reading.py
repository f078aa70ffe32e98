"""How much of a file is read, in what pieces, and with how much memory."""

import subprocess
import sys
import threading

import numpy as np
import pytest

import fastsindy as fs
from fastsindy.reduce import chunked
from systems import OSCILLATOR, assert_same_model, oscillator


class Logged:
    """The least that counts as a stored array. It notes the rows of each read."""

    def __init__(self, array, chunks):
        self.array, self.chunks, self.shape, self.dtype = array, chunks, array.shape, array.dtype
        self.reads = []
        self.has_read = threading.Condition()

    def __getitem__(self, key):
        with self.has_read:
            self.reads.append(key[-2])
            self.has_read.notify_all()
        return self.array[key].copy()


def with_differences():
    return fs.SINDy(fs.PolynomialLibrary(1), fs.STLSQ(), differentiation_method=fs.FiniteDifference(6))


def test_each_chunk_of_storage_is_read_once_and_whole(small_chunks):
    x = Logged(oscillator(np.arange(5000) * 0.002), (300, 1))
    with_differences().fit(x, 0.002)
    assert [(read.start, read.stop) for read in x.reads] == [
        (a, min(a + 900, 5000)) for a in range(0, 5000, 900)
    ]


def test_trajectories_that_are_stored_together_are_read_together(small_chunks):
    x = Logged(oscillator(np.arange(8000) * 0.002).reshape(8, 1000, 2), (4, 250, 2))
    with_differences().fit(x, 0.002)
    assert len(x.reads) == 2 * 4


def test_the_default_choices_read_little():
    x = Logged(oscillator(np.arange(2_000_000) * 1e-5), None)
    fs.SINDy(fs.PolynomialLibrary(1), reduction="householder").fit(x, 1e-5)
    assert sum(read.stop - read.start for read in x.reads) < 1.15 * 2_000_000


def test_the_next_chunk_is_read_while_the_last_is_reduced(small_chunks, monkeypatch):
    x, reduce_whole, reduced = (
        Logged(oscillator(np.arange(3000) * 0.002), (1000, 2)),
        chunked._reduce_whole,
        [],
    )

    def waiting(*arguments):
        reduced.append(None)
        with x.has_read:
            assert x.has_read.wait_for(lambda: len(x.reads) == min(len(reduced) + 1, 3), timeout=10)
        return reduce_whole(*arguments)

    monkeypatch.setattr(chunked, "_reduce_whole", waiting)
    with_differences().fit(x, 0.002)
    assert len(reduced) == 3


def test_a_sample_of_the_chunks_spares_hard_data_a_second_pass(monkeypatch):
    monkeypatch.setattr("fastsindy.data.chunks.FILE_CHUNK_BYTES", 100_000)
    x = np.random.default_rng(0).normal(size=(280_000, 3))
    x[:, 1] = x[:, 0] + 0.004 * x[:, 1]
    stored = Logged(x, None)
    model = fs.SINDy(fs.PolynomialLibrary(3), fs.STLSQ()).fit(stored, x_dot=x**3)
    assert model._fit.factor.is_exact
    assert len(x) < sum(read.stop - read.start for read in stored.reads) < 1.1 * len(x)


@pytest.mark.parametrize(("mode", "order"), [("c", "C"), ("c", "F"), ("r+", "C"), ("r", "F")])
def test_a_memory_map_keeps_its_values(mode, order, tmp_path, small_chunks):
    x = oscillator(np.arange(5000) * 0.002)
    np.save(tmp_path / "x.npy", np.asarray(x if mode == "r" else x**2, order=order))
    mapped = np.load(tmp_path / "x.npy", mmap_mode=mode)
    if mode != "r":
        mapped[:] = x
    assert_same_model(with_differences().fit(mapped, 0.002).coefficients()[:, 1:], OSCILLATOR)
    assert_same_model(with_differences().fit(mapped[::-2], 0.004).coefficients()[:, 1:], -OSCILLATOR)
    np.testing.assert_array_equal(mapped, x)


UNDER_A_CAP = """
import re, resource, sys
import h5py, numpy as np
import fastsindy as fs

def status(field):
    return 1024 * int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])

kind, path, room = sys.argv[1], sys.argv[2], int(sys.argv[3])
model = fs.DiscreteSINDy(fs.PolynomialLibrary(1), fs.STLSQ(), n_jobs=2)
x = np.memmap(path, np.float32, "r").reshape(-1, 2) if kind == "memmap" else h5py.File(path)["x"]
resource.setrlimit(resource.RLIMIT_DATA, (status("VmData") + room,) * 2)
before = status("VmRSS")
print(*model.fit(x).coefficients()[:, 1:].ravel(), status("VmHWM") - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's memory from /proc")
@pytest.mark.parametrize("kind", ["memmap", "h5py"])
def test_a_file_several_times_the_memory_allowed(kind, tmp_path):
    import h5py

    angles, path, room = np.arange(1_000_000) * np.pi / 50, tmp_path / "x", 80_000_000
    block = np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)
    repeats = 4 * room // block.nbytes
    with path.open("wb") as file:
        for _ in range(repeats):
            block.tofile(file)
    if kind == "h5py":
        with h5py.File(tmp_path / "x.h5", "w") as file:
            external = [(path, 0, 4 * room)]
            file.create_dataset("x", (repeats * len(block), 2), np.float32, external=external)
    command = [sys.executable, "-c", UNDER_A_CAP, kind, path if kind == "memmap" else f"{path}.h5", str(room)]
    *coefficients, growth = map(float, subprocess.check_output(command, timeout=120).split())
    path.unlink()
    cos, sin = np.cos(np.pi / 50), np.sin(np.pi / 50)
    np.testing.assert_allclose(coefficients, [cos, -sin, sin, cos], rtol=1e-6)
    assert growth < room
