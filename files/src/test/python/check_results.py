"""Reads what ExchangeTest wrote, in the folder that is the argument, and fails on any difference."""

import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import scipy.io

folder = Path(sys.argv[1])
lag, t = np.arange(-1, 2), np.arange(0, 31, 10)
outputs = {
    "total": np.float64(2.5),
    "v": lag.astype("f4") / np.float32(3),
    "c": lag[:, None] / 3 + t,
    "cube": (lag[:, None] * 100 + t)[:, :, None] + np.arange(2),
    "flags": lag > 0,
    "none": np.zeros((0, 3), "i8"),
    "z": lag[:, None] / 3 + 1j * t,
    "odd": (lag + 1j).astype("c8"),
    "unit": np.complex64(1j),
}
axes = {"c_lag": lag, "c_t": t, "none_i": np.zeros(0, "i8")}


def same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


with np.load(folder / "out.npz") as archive, h5py.File(folder / "out.h5") as file:
    for name, values in (outputs | axes).items():
        same(archive[name], values)
        same(file[name][()], values)
    assert file["c"].id.get_offset() % 64 == 0
assert zipfile.ZipFile(folder / "out.npz").testzip() is None
with h5py.File(folder / "out.h5", "a") as file:
    file["added"] = t
with h5py.File(folder / "out.h5") as file:
    same(file["added"][()], t)
    same(file["c"][()], outputs["c"])

version5 = scipy.io.loadmat(folder / "out.mat")
version5["flags"] = scipy.io.loadmat(
    folder / "out.mat", mat_dtype=True, variable_names=["flags"]
)["flags"]
assert scipy.io.matlab.matfile_version(folder / "large.mat") == (2, 0)
classes = {"f8": b"double", "f4": b"single", "i8": b"int64", "b1": b"logical"}
with h5py.File(folder / "large.mat") as file:
    reals = {name: values.astype("f8") for name, values in axes.items()}
    for name, values in (outputs | reals).items():
        shown = values.reshape(values.size, 1) if values.ndim < 2 else values
        same(version5[name], shown)
        assert file[name].attrs["MATLAB_class"] == classes[shown.real.dtype.str[1:]]
        if shown.dtype.kind == "c":
            same(file[name]["real"].T, shown.real)
            same(file[name]["imag"].T, shown.imag)
        elif shown.size:
            same(file[name][()].T, shown.astype("u1") if name == "flags" else shown)
        else:
            assert file[name].attrs["MATLAB_empty"] == 1
            assert tuple(file[name]) == shown.shape

table = np.loadtxt(folder / "out.csv", delimiter=",", skiprows=1)
same(table, np.column_stack([lag, outputs["c"]]))
