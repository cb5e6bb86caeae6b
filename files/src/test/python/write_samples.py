"""Writes files as NumPy, SciPy and h5py do, into the folder that is the argument.

Prints a line for each source: a tab, and either an .npy with its values or words of its refusal.
"""

import itertools
import sys
from pathlib import Path

import h5py
import numpy as np
import scipy.io
import scipy.io.wavfile
import scipy.sparse

folder = Path(sys.argv[1])
numbers = itertools.count()
random = np.random.default_rng(1)
TYPES = ["f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "?", "c8", "c16"]


def expect(source, values):
    path = folder / f"expected{next(numbers)}.npy"
    np.save(path, values)
    print(f"{folder / source}\t{path}")


def refuse(source, words):
    print(f"{folder / source}\t{words}")


def sample(shape, dtype="f4"):
    if np.dtype(dtype).kind == "b":
        return random.random(shape) < 0.5
    if np.dtype(dtype).kind == "c":
        return (sample(shape, "f8") - 1j * sample(shape, "f8")).astype(dtype)
    return (random.random(shape) * 100).astype(dtype)


def matlab():
    arrays = {f"v{i}": sample((3, 4, 2), dtype) for i, dtype in enumerate(TYPES)}
    arrays |= {"empty": np.zeros((0, 3)), "one": np.ones((1, 1), "i2")}
    arrays |= {f"z{n}": sample((n, 1), "c8") for n in range(4)}
    others = {
        "sparse": scipy.sparse.eye(3, format="csc"),
        "text": "words",
    }
    containers = {"cell": np.array([1, "a"], dtype=object), "struct": {"a": 1}}
    for name, compressed in [("plain.mat", False), ("deflated.mat", True)]:
        variables = others | containers | arrays
        scipy.io.savemat(folder / name, variables, do_compression=compressed)
        for key, values in arrays.items():
            expect(f"{name}:{key}", values)
        expect(f"{name}:v0[1:,::-2,0]", arrays["v0"][1:, ::-2, 0])
        expect(f"{name}:v11[1:,::-2,0]", arrays["v11"][1:, ::-2, 0])
        for kind in others:
            refuse(f"{name}:{kind}", f"holds {kind}")
    old = {dtype: sample((3, 4), dtype) for dtype in ["f8", "f4", "i4", "i2", "u1", "c8", "c16"]}
    scipy.io.savemat(folder / "old.mat", others | old, format="4")
    for key, values in old.items():
        expect(f"old.mat:{key}", values)
    for kind in others:
        refuse(f"old.mat:{kind}", f"holds {kind}")


def hdf5_layouts(file, name):
    def add(key, values, **options):
        file.create_dataset(key, data=values, **options)
        expect(f"{name}:{key}", values)

    for dtype in [*TYPES, "f2", ">f8", ">i2", ">c8", ">c16"]:
        add(f"types/{dtype}", sample((3, 5), dtype))
    add("größe", np.float64(2.5))
    add("empty", np.zeros((0, 4)))
    compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    compact.set_layout(h5py.h5d.COMPACT)
    add("compact", sample((3, 2), ">f4"), dcpl=compact)
    early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    add("implicit", sample((7, 5)), chunks=(2, 2), maxshape=(9, 9), dcpl=early)
    add("single", sample((7, 5)), chunks=(7, 5), compression="gzip")
    add("threads", sample((700, 1100), ">f4"), chunks=True, compression="gzip")

    # Random bytes make LZF give up, so that their chunks skip that filter.
    mixed = np.zeros((7, 9, 11), "u2")
    mixed[3:] = random.integers(0, 65536, (4, 9, 11))
    filters = itertools.product([None, "gzip", "lzf"], [False, True], [False, True])
    for i, (compression, shuffle, fletcher32) in enumerate(filters):
        options = {"compression": compression, "shuffle": shuffle}
        add(f"filters/{i}", mixed, chunks=(3, 5, 5), fletcher32=fletcher32, **options)
    expect(f"{name}:/filters/7[2:6,::-3,4]", mixed[2:6, ::-3, 4])
    expect(f"{name}:filters/7[3:3]", mixed[3:3])

    growths = [(20, 30, 12), (None, 9, 11), (9, None, 20), (None, None, 11)]
    for i, (most, compression) in enumerate(itertools.product(growths, [None, "gzip"])):
        options = {"chunks": (1, 2, 3), "maxshape": most, "compression": compression}
        add(f"growing/{i}", mixed, **options)

    # Enough chunks for paged indexes, with few of them written.
    for i, most in enumerate([150_000, None]):
        gaps = file.create_dataset(
            f"gaps{i}", (150_000,), "i2", chunks=(1,), maxshape=(most,), fillvalue=7
        )
        gaps[2], gaps[5000:5003], gaps[140_000] = 1, 2, 3
        expect(f"{name}:gaps{i}", gaps[:])
    unwritten = file.create_dataset("unwritten", (4,), ">f4", fillvalue=np.nan)
    expect(f"{name}:unwritten", unwritten[:])
    huge = file.create_dataset("huge", (10**6, 10**6), "f8", chunks=(10, 10))
    huge[0, :3] = 1
    refuse(f"{name}:huge", "were ever written")
    expect(f"{name}:huge[:2,:4]", huge[:2, :4])

    file["named type"] = np.dtype("i4")
    add("committed", sample(3, "i4"), dtype=file["named type"])
    file["types/soft"] = h5py.SoftLink("f4")
    expect(f"{name}:types/soft", file["types/f4"][:])
    file["types/loop"] = file["types"]


def hdf5_complex(file, name):
    values = sample((7, 5), "c16")
    file.create_dataset("z", data=values, chunks=(2, 2), compression=1, shuffle=True)
    expect(f"{name}:z[1::2,::-1]", values[1::2, ::-1])
    wide = {"i1": "c8", ">i2": "c8", "f2": "c8", "u4": "c16", ">i8": "c16", "f4": "c8"}
    for (part, dtype), chunks in itertools.product(wide.items(), [None, (2, 2)]):
        pairs = np.zeros((7, 5), [("real", part), ("imag", part)])
        pairs["real"], pairs["imag"] = sample((7, 5)), sample((7, 5))
        key = f"pairs/{part}{bool(chunks)}"
        file.create_dataset(key, data=pairs, chunks=chunks)
        joined = pairs["real"].astype(dtype) + 1j * pairs["imag"].astype(dtype)
        expect(f"{name}:{key}[1:,::2]", joined[1:, ::2])
    if hasattr(h5py.h5t, "COMPLEX_IEEE_F32BE") and name == "latest.h5":
        kind, space = h5py.h5t.COMPLEX_IEEE_F32BE, h5py.h5s.create_simple((7, 5))
        native = h5py.h5d.create(file.id, b"native", kind, space)
        native.write(space, space, values.astype(">c8"), kind)
        expect(f"{name}:native", values.astype("c8"))
    others = {"swapped": "i r f4 f4", "mixed": "r i f4 i4", "points": "x y f4 f4"}
    for key, words in others.items():
        first, second, *types = words.split()
        file[key] = np.zeros(2, list(zip([first, second], types, strict=True)))
        refuse(f"{name}:{key}", "name a field")
    file["scaled z"] = values
    file["scaled z"].attrs["scale_factor"] = 2.0
    refuse(f"{name}:scaled z", "not applied to complex")
    expect(f"{name}:scaled z:stored", values)


def hdf5_refusals(file, name):
    file["text"] = ["a", "b"]
    refuse(f"{name}:text", "holds text")
    layout = h5py.VirtualLayout((3,), "i4")
    layout[:] = h5py.VirtualSource(file["committed"])
    file.create_virtual_dataset("virtual", layout)
    refuse(f"{name}:virtual", "is virtual")
    file.create_dataset("scaled", data=np.arange(9), scaleoffset=0)
    refuse(f"{name}:scaled", "filter scaleoffset")
    file["elsewhere"] = h5py.ExternalLink("other.h5", "/x")
    refuse(f"{name}:elsewhere", "read other.h5:/x")
    file["circle"] = h5py.SoftLink("circle")
    refuse(f"{name}:circle", "leads nowhere")
    refuse(f"{name}:absent", "no array 'absent'; it holds circle, committed, compact")


def hdf5_damage():
    for name, options in [("sum", {"fletcher32": True}), ("zip", {"compression": 1})]:
        with h5py.File(folder / f"{name}.h5", "w") as file:
            chunk = file.create_dataset("x", data=sample(99), **options).id
            at = chunk.get_chunk_info(0).byte_offset + 50
        data = bytearray((folder / f"{name}.h5").read_bytes())
        data[at] ^= 1
        (folder / f"{name}.h5").write_bytes(data)
        refuse(f"{name}.h5", "damaged: a chunk of x")


def sound_and_text():
    for dtype, zero, scale in [("u1", 128, 2**7), ("i2", 0, 2**15), ("i4", 0, 2**31)]:
        limits = np.iinfo(dtype)
        frames = np.array([[limits.min, limits.max], [0, 1], [5, 100]], dtype)
        scipy.io.wavfile.write(folder / f"{dtype}.wav", 8000, frames)
        scaled = (frames.astype("f8") - zero) / scale
        expect(f"{dtype}.wav", scaled.astype("f8" if dtype == "i4" else "f4"))
    for dtype in ["f4", "f8"]:
        frames = sample((5, 3), dtype) / 100
        scipy.io.wavfile.write(folder / f"{dtype}.wav", 8000, frames)
        expect(f"{dtype}.wav[:,1]", frames[:, 1])
    table = random.standard_normal((600, 3))
    table[0] = [np.nan, np.inf, -np.inf]
    for name, delimiter in [("t.txt", " "), ("t.csv", ","), ("t.tsv", "\t")]:
        np.savetxt(folder / name, table, delimiter=delimiter, header="a b c")
        expect(name, table)
    table.T.tofile(folder / "dump.bin")
    expect("dump.bin:f64(600,3,F)", table)
    np.savez_compressed(folder / "z.npz", table=np.asfortranarray(table))
    expect("z.npz", table)
    waves = sample((4, 3), "c8")
    waves.tofile(folder / "iq.bin")
    expect("iq.bin:c64(3,4,F)", waves.T)
    np.savez_compressed(folder / "iq.npz", waves=waves.T.astype(">c16"))
    expect("iq.npz[::-1]", waves.T[::-1].astype("c16"))


matlab()
for version, user_block in [("earliest", 0), ("v110", 512), ("latest", 0)]:
    file_name = f"{version}.h5"
    with h5py.File(
        folder / file_name, "w", libver=(version, "latest"), userblock_size=user_block
    ) as opened:
        hdf5_layouts(opened, file_name)
        hdf5_complex(opened, file_name)
        hdf5_refusals(opened, file_name)
hdf5_damage()
sound_and_text()
