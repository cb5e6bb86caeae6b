"""Writes packed datasets into the folder that is the argument, and prints lines as write_samples.py does."""

import itertools
import sys
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import ArrayLike

folder = Path(sys.argv[1])
numbers = itertools.count()
NAN = float("nan")
f4, i2 = np.float32, np.int16


def expect(source: str, values: ArrayLike, dtype: str) -> None:
    path = folder / f"expected{next(numbers)}.npy"
    np.save(path, np.array(values, dtype))
    print(f"{folder / source}\t{path}")


def write(file: h5py.File, name: str, other_attributes: int) -> None:
    def add(key: str, stored: ArrayLike, dtype: str, **attributes: object) -> str:
        dataset = file.create_dataset(key, data=np.array(stored, dtype), compression=1 if key == "grid" else None)
        dataset.attrs.update({f"note{i}": np.bytes_("word " * 100 * i) for i in range(other_attributes)} | attributes)
        expect(f"{name}:{key}:stored", stored, dtype)
        return f"{name}:{key}"

    stored = [[2, -9, 4], [-6, 8, 10]]
    grid = add("grid", stored, ">i2", scale_factor=[f4(0.5)], add_offset=[f4(100)], _FillValue=np.array([-9], ">i2"))
    expect(grid, np.array([[101, NAN, 102], [97, 104, 105]]), "f4")
    expect(f"{grid}[::-1,::2]", [[97, 105], [101, 102]], "f4")
    expect(f"{grid}:stored[0]", stored[0], "i2")
    expect(add("doubles", [3], "i2", scale_factor=0.1, add_offset=1.0), [3 * 0.1 + 1], "f8")
    expect(add("wide", [2**24 + 1], "i4", scale_factor=f4(2), add_offset=f4(1)), [2**25 + 3], "f8")
    expect(add("offset", 3, "u1", add_offset=f4(0.5)), 3.5, "f8")
    unsigned = add("unsigned", [-1, -2, 2], "i2", _Unsigned=np.bytes_("true"), _FillValue=i2(-1), scale_factor=f4(0.5))
    expect(unsigned, [NAN, 32767, 1], "f4")
    expect(add("bytes", [-1, 1], "i1", _Unsigned="true"), [255, 1], "u1")
    expect(add("signed", [255, 1], "u1", _Unsigned="false"), [-1, 1], "i1")
    expect(add("gaps", [1, 2, 3, 4], "i4", _FillValue=1, missing_value=[2.0, 3.0, 4.5]), [NAN, NAN, NAN, 4], "f8")
    expect(add("unreachable", [1], "i1", missing_value=257), [1], "f4")
    expect(add("near", [2**62, 2**62 + 1], "i8", _FillValue=2**62 + 1), [2**62, NAN], "f8")
    expect(add("large", [2**64 - 2, 2**63], "u8", _FillValue=np.uint64(2**64 - 2)), [NAN, 2**63], "f8")
    expect(add("rounded", [1e20, -0.0], "f4", missing_value=1e20), [NAN, -0.0], "f4")
    expect(add("plain", [NAN, 1], "f8", _FillValue=NAN), [NAN, 1], "f8")
    print(f"{folder / add('text', [1], 'i2', scale_factor='2')}\tscale_factor of text is not a number")
    print(f"{folder / add('bands', [1], 'i2', add_offset=[1.0, 2.0])}\tbands:stored gives")
    file.create_dataset("time", (3,), "f4").make_scale("This is a netCDF dimension but not a netCDF variable.  3")
    print(f"{folder / name}:time\tdimension with no variable")


# With more than eight attributes, the newer layouts keep them in a heap.
for file_name, version, others in [("old.h5", "earliest", 2), ("few.nc", "v108", 0), ("many.nc", "v108", 30)]:
    with h5py.File(folder / file_name, "w", libver=(version, "latest")) as opened:
        write(opened, file_name, others)
(folder / "classic.nc").write_bytes(b"CDF\1" + bytes(28))
print(f"{folder / 'classic.nc'}\tconvert it to netCDF-4")
