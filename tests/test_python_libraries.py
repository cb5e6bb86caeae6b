"""Arrays of PyTorch, JAX and CuPy, on the host and on a card."""

import gc
import os

import numpy as np
import pytest

import tailfold

pytestmark = pytest.mark.usefixtures("in_process")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
CALLS = range(4)


def imported(name):
    """CI has PyTorch and JAX for the CPU."""
    return __import__(name) if os.environ.get("CI") and name != "cupy" else pytest.importorskip(name)


def torch_on(device):
    torch = imported("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no CUDA card")
    return torch


def jax_device(platform):
    try:
        return imported("jax").devices(platform)[0]
    except RuntimeError:
        pytest.skip("JAX has no CUDA card")


@pytest.fixture(params=["torch cpu", "torch cuda", "jax cpu", "jax gpu", "cupy cuda"])
def convert(request):
    library, device = request.param.split()
    if library == "torch":
        torch = torch_on(device)
        return lambda array: torch.as_tensor(array, device=device)
    if library == "jax":
        place = jax_device(device)
        return lambda array: imported("jax").device_put(array, place)
    return imported("cupy").asarray


def test_results_are_of_the_inputs_kind_and_device(convert):
    stats = tailfold.compile("y[i] = a * sum(j: x[i, j] * w[j]); top = argmax(j: w[j]); big[j] = w[j] > 1")
    x = np.arange(60, dtype=np.float32).reshape(6, 10)
    w = np.array([1, 3, 2], np.float32)
    for n in CALLS:
        for rows in (slice(None), slice(1, 6, 2), slice(0, 0)):
            theirs = convert(x).T[rows, 1:4]
            results = stats(x=theirs, w=convert(w) if n % 2 else w, a=convert(np.float32(n)))
            assert all(type(result) is type(theirs) and result.device == theirs.device for result in results)
            assert results.y.tolist() == (n * x.T[rows, 1:4] @ w).tolist()
            assert (results.top.tolist(), results.big.tolist()) == (1, [False, True, True])


def test_complex_arrays_come_back_alike(convert):
    turn = tailfold.compile("w[j] = a * sum(i: z[i, j])")
    z = (np.arange(12).reshape(3, 4) * (1 + 2j) + 1j).astype(np.complex64)
    for n in CALLS:
        for a in (complex(1, n), complex(n, 1), 2j):
            theirs = convert(z).T[1::2]
            w = turn(z=theirs, a=a)
            assert (type(w), w.dtype, w.device) == (type(theirs), theirs.dtype, theirs.device)
            assert w.tolist() == (a * z.T[1::2].sum(0)).tolist()


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_pytorch_may_have_yet_to_conjugate(device):
    z = torch_on(device).tensor([1 + 2j, -3j], device=device)
    copy, out = tailfold.compile("w[i] = z[i]"), z.new_empty(2)
    for _ in CALLS:
        for view in (z, z.conj(), z._neg_view()):
            assert copy(z=view).tolist() == view.tolist()
    copy(z=z, out=out.conj())
    assert out.tolist() == z.conj().tolist()
    assert tailfold.run(copy.text, {"z": z.cpu().conj()})["w"].tolist() == out.tolist()


def test_a_find_comes_back_alike(convert):
    x = convert(np.array([0, 4, 0, 7], np.int32))
    for least, rows in ((0, [[1], [3]]), (9, [])):
        hits = tailfold.compile("h = find(i in 0..<4: x[i] > least)")(x=x, least=least)
        assert (type(hits), hits.device, hits.tolist()) == (type(x), x.device, rows)


def test_out_is_written_in_place_but_never_in_jax(convert):
    shift = tailfold.compile("y[i in 0..3] = x[(i + 1) % 4]")
    x, whole = convert(np.arange(4, dtype=np.float32)), convert(np.zeros(8, np.float32))
    if "jax" in type(x).__module__:
        with pytest.raises(tailfold.InputError, match="writable"):
            shift(x=x, out=whole[::2])
        return
    for _ in CALLS:
        shift(x=x, out=whole[::2])
        assert shift(x=x, out=x) is x
    assert (x.tolist(), whole.tolist()) == ([0, 1, 2, 3], [0, 0, 1, 0, 2, 0, 3, 0])


def test_out_may_be_a_tensor_over_the_memory_of_a_numpy_input():
    x = torch_on("cpu").arange(3.0)
    tailfold.compile("y[i in 0..2] = x[2 - i]")(x=x.numpy(), out=x)
    assert x.tolist() == [2, 1, 0]


def test_a_sparse_matrix_is_refused_with_advice():
    with pytest.raises(tailfold.InputError, match=r"x\.toarray\(\)"):
        tailfold.compile("s = sum(i, j: x[i, j])")(x=pytest.importorskip("scipy.sparse").eye(3).tocsr())


@pytest.mark.parametrize("platform", ["cpu", "gpu"])
def test_jax_does_not_wrap_a_large_integer(platform):
    place = jax_device(platform)
    x = imported("jax").device_put(np.array([2**30, 2**30], np.int32), place)
    for text in ("s = sum(i: x[i])", "s[i] = 2 * x[i]"):
        with pytest.raises(tailfold.InputError, match="jax_enable_x64"):
            tailfold.compile(text)(x=x)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_tensors_that_are_not_plain(device):
    torch = torch_on(device)
    total = tailfold.compile("s = sum(i: x[i])")
    x = torch.ones(3, device=device)
    assert total(x=(x * 1j).conj().imag).item() == -3
    assert total(x=x[:1].expand(5).half()).item() == 5
    for odd, message in [
        (x.bfloat16(), "type"),
        (x.to_sparse(), "x cannot be read"),
        (torch._efficientzerotensor(3, device=device), "x (has no memory|cannot be read)"),
        (x.to("meta"), "x cannot be read"),
    ]:
        with pytest.raises(tailfold.InputError, match=message):
            total(x=odd)
    with torch.no_grad():
        assert total(x=torch.nn.Parameter(x)).item() == 3
    with torch.inference_mode():
        assert total(x=x + 1, out=x.new_empty(())).item() == 6
    product = (torch.nn.Parameter(x.clone()) * x).sum()
    tailfold.compile("y[i in 0..2] = f32(i)")(out=x)
    with pytest.raises(RuntimeError, match="inplace"):
        product.backward()


def test_work_on_another_stream_of_pytorch_comes_first():
    torch = torch_on("cuda")
    total = tailfold.compile("s = sum(i: x[i])")
    x = torch.zeros(1000, device="cuda")
    for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
        with torch.cuda.stream(stream):
            for n in CALLS:
                torch.cuda._sleep(50_000_000)
                x.fill_(n)
                assert (total(x=x) + 1).item() == 1000 * n + 1


def test_repeated_calls_on_a_card_see_every_change():
    torch = torch_on("cuda")
    pick = tailfold.compile("y[i] = a * x[i, k[0]]; top = argmax(i: x[i, 0])")
    x, k = torch.zeros(3, 3, device="cuda"), torch.zeros(1, dtype=torch.int64, device="cuda")
    for n in range(12):
        x.copy_(torch.randn(3, 3))
        k.fill_(n % 3)
        for view, a in [(x, 2), (x.T, 2), (x[:2], 2), (x.view(torch.int32), 2), (x, 0.0), (x, -0.0), (x, 2.5)]:
            y, top = pick(x=view, k=k, a=a)
            wide = view.long() if view.dtype is torch.int32 else view
            assert repr((y.tolist(), top.item())) == repr(((a * wide[:, n % 3]).tolist(), view[:, 0].argmax().item()))
            del y, top
    assert pick._evaluator.repeats.known
    with pytest.raises(tailfold.InputError, match="outside"):
        pick(x=x, k=k.fill_(3), a=2)
    assert pick(x=x.requires_grad_(), k=k.fill_(2), a=2).y.requires_grad


def test_queued_calls_keep_their_order_among_engines_and_streams():
    torch = torch_on("cuda")
    text = "y[i] = x[i] + sign(f32(sum(j: abs(x[i] - x[j]))) + 1)"
    steps = [tailfold.compile(text), tailfold.compile(text, math="fast")]
    x, side = torch.zeros(30_000, device="cuda"), torch.cuda.Stream()
    for n in range(30):
        x = steps[n % 2](x=steps[0](x=x) + 1)
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            later = steps[1](x=x)
        assert later.unique().tolist() == [3 * n + 4]


def test_work_on_another_stream_of_cupy_comes_first():
    cupy = imported("cupy")
    total = tailfold.compile("s = sum(i: x[i])")
    x, busy = cupy.zeros(1000), cupy.ones((4000, 4000))
    with cupy.cuda.Stream(non_blocking=True):
        for n in CALLS:
            busy @ busy
            x.fill(n)
            assert total(x=x[::-1]).item() == 1000 * n


def test_results_on_a_card_free_themselves():
    place = jax_device("gpu")
    x = imported("jax").device_put(np.ones(1 << 24, np.float32), place)
    twice = tailfold.compile("y[i] = 2 * x[i]", memory="300M")
    gc.disable()
    try:
        for _ in range(20):
            assert twice(x=twice(x=x))[-1] == 4
    finally:
        gc.enable()


def test_a_card_s_arrays_need_that_card():
    x = torch_on("cuda").ones(3, device="cuda")
    with pytest.raises(tailfold.InputError, match="the arrays are on cuda:0, but the device is cpu"):
        tailfold.compile("s = sum(i: x[i])", device="cpu")(x=x)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_view_of_freed_storage_is_refused(device):
    whole = torch_on(device).ones(100_000, device=device)
    view = whole[5000:]
    whole.untyped_storage().resize_(0)
    with pytest.raises(tailfold.InputError, match=r"^x "):
        tailfold.compile("total = sum(i: x[i])")(x=view)
