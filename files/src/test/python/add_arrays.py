"""Adds the array "extra" to each result in the folder that is the argument, and writes files with "c" and "extra"."""

import os
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import scipy.io

folder = Path(sys.argv[1])
ones = np.ones(2)

with zipfile.ZipFile(folder / "out.npz", "a") as archive, archive.open("extra.npy", "w") as member:
    np.save(member, ones)
with (folder / "out.mat").open("r+b") as stream:
    stream.seek(0, os.SEEK_END)
    scipy.io.savemat(stream, {"extra": ones})
for name in ["out.h5", "large.mat"]:
    with h5py.File(folder / name, "a") as file:
        file["extra"] = ones

np.savez(folder / "theirs.npz", c=ones, extra=ones)
scipy.io.savemat(folder / "theirs.mat", {"c": ones, "extra": "text"})
with h5py.File(folder / "theirs.h5", "w", libver=("v108", "v108")) as file:
    file["c"] = file["extra"] = ones
