"""Writes a long recording of a driven pendulum to a file, and fits it without loading it."""

import tempfile
from pathlib import Path

import numpy as np

import fastsindy as fs

STEP, BLOCK, BLOCKS = 0.01, 500_000, 8

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "recording.f32")
    with path.open("wb") as file:
        for block in range(BLOCKS):
            t = STEP * np.arange(block * BLOCK, (block + 1) * BLOCK)
            angle = np.sin(1.3 * t) + np.sin(np.sqrt(7) * t)
            velocity = 1.3 * np.cos(1.3 * t) + np.sqrt(7) * np.cos(np.sqrt(7) * t)
            acceleration = -1.69 * np.sin(1.3 * t) - 7 * np.sin(np.sqrt(7) * t)
            torque = acceleration + 0.2 * velocity + 9.81 * np.sin(angle)  # which makes it move just so
            np.column_stack([angle, velocity, torque]).astype(np.float32).tofile(file)

    recording = np.memmap(path, np.float32, "r").reshape(-1, 3)
    model = fs.SINDy(fs.PolynomialLibrary(2) + fs.TermLibrary("sin(q)", "cos(q)"))
    model.fit(recording[:, :2], t=STEP, u=recording[:, 2], feature_names=["q", "v", "torque"])
    model.print()
    print(f"Fitted {len(recording):,} snapshots from a file of {path.stat().st_size / 1e6:.0f} MB.")
    del recording  # Windows cannot remove a file that is mapped
