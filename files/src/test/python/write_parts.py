"""Writes structs, cells and records into the folder that is the argument.

Prints a line for each source: a tab, and either an .npy with its values or words of its refusal.
"""

import itertools
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import scipy.io

folder = Path(sys.argv[1])
numbers = itertools.count()
MATRIX = np.arange(6.0).reshape(2, 3) + 0.5
CELLS = np.empty((2, 2), dtype=object)
CELLS[:] = [[1.0, "text"], [2.0 + 1j, {"deep": np.int16(7)}]]
RECORD = np.dtype(
    [
        ("flag", "?"),
        ("name", "S5"),
        ("t", ">f8"),
        ("xyz", "<f4", (2, 3)),
        ("probe", [("id", "<u2"), ("z", "<c8")]),
        ("a.b", "i1"),
    ]
)


def expect(source, values):
    path = folder / f"expected{next(numbers)}.npy"
    np.save(path, values)
    print(f"{folder / source}\t{path}")


def refuse(source, words):
    print(f"{folder / source}\t{words}")


def expect_matlab(name):
    expect(f"{name}:rec.eeg.data", MATRIX)
    expect(f"{name}:rec.0.eeg.data[1,::-1]", MATRIX[1, ::-1])
    expect(f"{name}:rec.trials.1.x", [[20.0]])
    expect(f"{name}:cells.1", [[2.0 + 1j]])
    expect(f"{name}:cells.3.deep", np.full((1, 1), 7, "i2"))
    refuse(f"{name}:cells.2", "holds text")
    refuse(f"{name}:cells.4", "no array 'cells.4'; it holds")
    refuse(f"{name}:rec.eeg", "name a field or an element of it: rec.eeg.data")
    refuse(f"{name}:rec.trials.x", "rec.trials.0.x")


def matlab5():
    trials = np.array([(10.0, []), (20.0, [])], [("x", object), ("unset", object)])
    many = {f"field{i}".ljust(60, "_"): float(i) for i in range(80)}
    rec = {"eeg": {"data": MATRIX, "unit": "uV"}, "trials": trials}
    for name, compressed in [("parts.mat", False), ("deflated-parts.mat", True)]:
        variables = {"rec": rec, "cells": CELLS}
        scipy.io.savemat(folder / name, variables, do_compression=compressed)
        expect_matlab(name)
    scipy.io.savemat(folder / "many.mat", {"s": many}, long_field_names=True)
    expect(f"many.mat:s.{list(many)[-1]}", [[79.0]])
    refuse("many.mat", "a dot goes into a struct")
    shutil.copy(folder / "parts.mat", folder / "eeglab.set")
    expect_matlab("eeglab.set")


def matlab73(name):
    with h5py.File(folder / name, "w", userblock_size=512) as file:
        refs = file.create_group("#refs#")

        def tagged(item, kind):
            item.attrs["MATLAB_class"] = np.bytes_(kind)
            return item

        def add(group, key, values, kind="double"):
            data = np.atleast_2d(values).T
            return tagged(group.create_dataset(key, data=data), kind)

        def references(group, key, items, shape):
            data = np.array([item.ref for item in items], h5py.ref_dtype)
            return group.create_dataset(key, data=data.reshape(shape))

        rec = tagged(file.create_group("rec"), "struct")
        add(tagged(rec.create_group("eeg"), "struct"), "data", MATRIX)
        trials = tagged(rec.create_group("trials"), "struct")
        references(trials, "x", [add(refs, "a", 10.0), add(refs, "b", 20.0)], (2, 1))
        inner = tagged(refs.create_group("f"), "struct")
        add(inner, "deep", np.int16(7), "int16")
        pair = np.array((2.0, 1.0), [("real", "f8"), ("imag", "f8")])
        text = add(refs, "e", np.uint16(97), "char")
        items = [add(refs, "c", 1.0), add(refs, "d", pair), text, inner]
        tagged(references(file, "cells", items, (2, 2)), "cell")
        if name.startswith("circle"):
            circle = tagged(references(file, "circle", items[:2], (2, 1)), "cell")
            circle[0, 0] = circle[1, 0] = circle.ref
    with open(folder / name, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    expect_matlab(name)


def records(dtype):
    values = np.zeros((4, 3), dtype)
    counts = np.arange(12).reshape(4, 3)
    values["flag"], values["t"], values["a.b"] = counts % 2, counts / 4, -counts
    values["xyz"] = counts[..., None, None] + MATRIX
    values["probe"]["id"], values["probe"]["z"] = 1000 * counts, counts * 1j
    return values


def expect_fields(prefix, values):
    for field in ["flag", "t", "xyz", "a.b"]:
        expect(prefix + field, values[field])
    expect(f"{prefix}xyz[::-2,1,:,1:]", values["xyz"][::-2, 1, :, 1:])
    expect(f"{prefix}probe.z[1:]", values["probe"]["z"][1:])
    refuse(f"{prefix}name", "holds text")
    refuse(f"{prefix}probe", "name a field or an element of it")


def numpy():
    plain = records(RECORD)
    aligned = records(np.dtype(RECORD.descr, align=True))
    forms = {"records": plain, "aligned": aligned, "columns": np.asfortranarray(plain)}
    for name, values in forms.items():
        np.save(folder / name, values)
        expect_fields(f"{name}.npy:", values)
    refuse("records.npy", "holds record data; name a field, as in :flag")
    np.savez_compressed(folder / "records", table=plain, **{"table.flag": MATRIX})
    expect("records.npz:table.probe.id", plain["probe"]["id"])
    expect("records.npz:table.flag", MATRIX)
    odd = np.array([("é", 1.5)], [("größe 'µ'", "U3"), (("a title", "shape"), "f4")])
    np.save(folder / "odd", odd)
    expect("odd.npy:shape", odd["shape"])
    np.save(folder / "objects", np.zeros(2, [("a", "f4"), ("b", object)]))
    refuse("objects.npy:", "pickled")


def hdf5(name, version):
    values = records(RECORD)
    with h5py.File(folder / name, "w", libver=(version, "latest")) as file:
        file["table"] = values
        options = {"chunks": (3, 2), "compression": "gzip", "shuffle": True}
        file.create_dataset("run.1/zipped", data=values, **options)
        kinds = [("note", h5py.string_dtype()), ("raw", "V3"), ("v", "f4")]
        kinds.insert(1, ("state", h5py.enum_dtype({"off": 0, "running": 5}, "i2")))
        mixed = file.create_dataset("mixed", (2,), kinds)
        mixed[1] = ("words", 5, b"abc", 2.5)
        file["mixed.state"] = MATRIX
        fill = np.array((1, 2.5), [("n", "i2"), ("v", "f4")])
        file.create_dataset("unwritten", (3,), fill.dtype, fillvalue=fill)
    expect_fields(f"{name}:table.", values)
    expect_fields(f"{name}:run.1/zipped.", values)
    expect(f"{name}:mixed.v", np.array([0, 2.5], "f4"))
    expect(f"{name}:mixed.state", MATRIX)
    expect(f"{name}:unwritten.v", np.full(3, 2.5, "f4"))
    refuse(f"{name}:table", "name a field or an element of it: table.flag")


matlab5()
matlab73("parts73.mat")
matlab73("circle.dat")
refuse("circle.dat:circle", "no array 'circle'")
numpy()
hdf5("records.h5", "earliest")
hdf5("records.nxs", "latest")
