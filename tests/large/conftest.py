import itertools

import dask.array as da
import h5py
import numpy as np
import pytest
import zarr

from fastsindy.data import chunks


@pytest.fixture
def small_chunks(monkeypatch):
    """Chunks of a few hundred rows, so that small data has many edges."""
    monkeypatch.setattr(chunks, "FILE_CHUNK_BYTES", 12_000)
    monkeypatch.setattr(chunks, "LEAST_TASK_BYTES", 4_000)
    monkeypatch.setattr(chunks, "FILE_ROWS_PER_TERM", 0)


@pytest.fixture
def stores(tmp_path):
    """By kind, a function that puts an array into such storage."""
    names = map(str, itertools.count())

    def chunks_for(array):
        return tuple(map(min, array.shape, {1: (611,), 2: (397, 2), 3: (2, 397, 2)}[array.ndim]))

    def as_memmap(array):
        path = tmp_path / f"{next(names)}.npy"
        np.save(path, array)
        return np.load(path, mmap_mode="r")

    def as_zarr(array):
        stored = zarr.zeros(array.shape, chunks=chunks_for(array), dtype=array.dtype)
        stored[:] = array
        return stored

    with h5py.File(tmp_path / "data.h5", "w") as file:
        yield {
            "memmap": as_memmap,
            "h5py": lambda array: file.create_dataset(next(names), data=array, chunks=chunks_for(array)),
            "zarr": as_zarr,
            "dask": lambda array: da.from_array(array, chunks=chunks_for(array)),
        }


@pytest.fixture(params=["memmap", "h5py", "zarr", "dask"])
def any_store(request, stores, small_chunks):
    return stores[request.param]


@pytest.fixture(params=["h5py", "dask"])
def store(request, stores, small_chunks):
    """One kind for each way in which chunks are run."""
    return stores[request.param]
