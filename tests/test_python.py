import os
import sys
from typing import Any

import numpy as np
import pytest
from support import ENDLESS, ODD_NAME, interrupt

import tailfold

pytestmark = pytest.mark.usefixtures("on_path")
TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 >f8 complex64 complex128 >c16".split()


def test_every_type_and_order_comes_back(odd_temporary_folder):
    cube = np.arange(24).reshape(2, 3, 4)
    arrays = [cube.astype(name) for name in TYPES]
    arrays += [np.asfortranarray(cube), cube[::-1, :, ::2], cube + (2**62 + 1), np.zeros((2, 0, 3)), cube.tolist()]
    results = tailfold.run(
        "\n".join(f"y{n}[i, j, k] = x{n}[i, j, k]" for n in range(len(arrays))),
        {f"x{n}": array for n, array in enumerate(arrays)},
    )
    for n, array in enumerate(map(np.asarray, arrays)):
        kind = {"b": bool, "i": np.int64, "u": np.int64, "f": np.float64 if array.itemsize == 8 else np.float32}
        kind["c"] = array.dtype.newbyteorder("=")
        np.testing.assert_array_equal(results[f"y{n}"], array.astype(kind[array.dtype.kind]), strict=True)


@pytest.mark.parametrize("command", [None, "tailfold"])
def test_complex_arrays_and_scalars(command):
    records = np.zeros(5, [("n", "f4"), ("z", "c8")])
    records["z"] = np.arange(5) * (1 - 2j)
    z = records["z"][::-1]
    for weak in [0.5 - 2j, complex(-0.0, np.inf), 1e-300j]:
        results = tailfold.run(
            "a[i] = z[i] + weak; b[i] = z[i] * typed; same = weak",
            {"z": z, "weak": weak, "typed": np.complex128(2j)},
            command=command,
        )
        np.testing.assert_array_equal(results["a"], z + weak, strict=True)
        np.testing.assert_array_equal(results["b"], z * np.complex128(2j), strict=True)
        assert repr(results["same"].item()) == repr(weak)


def test_scalars_keep_their_values():
    scalars = [2**62 + 1, 0.1, -np.inf, np.nan, 1e-300, True, np.float64(0.3), np.int8(-3), np.array(2.5)]
    results = tailfold.run(
        "\n".join(f"y{n} = x{n}" for n in range(len(scalars))), {f"x{n}": value for n, value in enumerate(scalars)}
    )
    assert [repr(result.item()) for result in results.values()] == [repr(np.array(value).item()) for value in scalars]


def test_numpy_scalars_keep_their_types_and_python_scalars_are_weak() -> None:
    scalars: list[Any] = [0.1, 3, True, np.float64(0.1), np.float32(0.1), np.int64(3), np.int8(3), np.True_]
    v = np.ones(2, np.float32)
    results = tailfold.run(
        "\n".join(f"y{n}[i] = x{n} * 0.5 + v[i]; z{n}[i] = x{n} + v[i]" for n in range(len(scalars))),
        {"v": v} | {f"x{n}": value for n, value in enumerate(scalars)},
    )
    for n, value in enumerate(scalars):
        np.testing.assert_array_equal(results[f"y{n}"], value * 0.5 + v, strict=True)
        np.testing.assert_array_equal(results[f"z{n}"], value + v, strict=True)


def test_a_find_an_empty_find_and_an_axis():
    results = tailfold.run(
        "some = find(a in 1..9, b in a..9: a * b == 12); none = find(a in 1..9: a < 0); c[l in -1..1] = l"
    )
    assert results["some"].tolist() == [[2, 6], [3, 4]]
    assert results["none"].shape == (0, 1)
    assert results["c_l"].tolist() == [-1, 0, 1]


def test_an_axis_moves_with_a_scalar_though_the_shape_stays():
    for first in [0] * 20 + [5, 5, 0, 9]:
        results = tailfold.run("c[l in a..a + 2] = l", {"a": first})
        assert results["c"].tolist() == results["c_l"].tolist() == [first, first + 1, first + 2]


@pytest.mark.parametrize("command", [None, f"./{ODD_NAME}.sh"], ids=["here", "command"])
def test_options_arrive_and_odd_text_stays_text(command, archive, tmp_path, monkeypatch, odd_temporary_folder):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TAILFOLD", "absent")
    os.symlink(archive / "bin/tailfold", ODD_NAME + ".sh")
    results = tailfold.run(
        f"# {ODD_NAME}\nσ = sum(i: größe[i]) + device",
        {"größe": [1e100, 1.0, -1e100], "device": 1},
        device="cpu",
        math="exact",
        threads=1,
        memory="64M",
        checkpoint="-my 'checkpoint'",
        command=command,
    )
    assert results == {"σ": 2.0}
    assert (tmp_path / "-my 'checkpoint'").is_file()


@pytest.mark.parametrize(
    "formula, inputs, options, message",
    [
        ("größe = (", {}, {}, "never closed\ngröße = (\n        ^"),
        ("y = x[5]", {"x": [1, 2]}, {}, "x"),
        ("y = 1", {"--help $(echo a)": 1}, {}, "--help $(echo a)"),
        ("y = 1", {}, {"device": ODD_NAME}, ODD_NAME),
        ("y = 1", {}, {"device": "cuda:98,cuda:99"}, "cuda:98"),
        ("c[l in 0..<9e9] = l; c_l = 1", {}, {"memory": "99G"}, "but that name is taken"),
        ("c[l in 0..<1e6] = l", {}, {"memory": "1M"}, "too large"),
        ("y = 1", {}, {"spark": "local"}, "SPARK_HOME"),
        ("y = x", {"x": np.datetime64("2020")}, {}, "x holds datetime64"),
        ("y = x", {"x": "x.npy"}, {}, "x holds str"),
        ("y = x[0]", {"x": np.ma.masked_equal([1, 2], 1)}, {}, "x has masked values"),
    ],
)
def test_a_fault_is_an_input_error(formula, inputs, options, message, odd_temporary_folder):
    with pytest.raises(tailfold.InputError) as error:
        tailfold.run(formula, inputs, **options)
    assert message in str(error.value)


def test_a_missing_or_failing_command_is_no_input_error(odd_temporary_folder):
    for command, message in [("absent", "cannot find the command 'absent'"), ("false", "ended with status 1")]:
        with pytest.raises(tailfold.TailfoldError, match=message) as error:
            tailfold.run("y = 1", command=command)
        assert not isinstance(error.value, tailfold.InputError)


def test_a_compiled_formula_takes_a_command_too(odd_temporary_folder):
    y = np.zeros(2)
    results = tailfold.compile("y[i] = 2 * x[i]; n = len(x)", command="tailfold")(x=[1.0, 2.0], out=(y, None))
    assert (results.y is y, y.tolist(), results.n) == (True, [2, 4], 2)


def test_an_interrupt_stops_the_command(odd_temporary_folder):
    text = f"import os, tailfold; tailfold.run('{ENDLESS}', command=os.environ['TAILFOLD'])"
    interrupt([sys.executable, "-c", text], odd_temporary_folder)
