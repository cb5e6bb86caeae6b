"""Formulas under PyTorch's autograd, JAX's transformations and SciPy's minimize."""

import pickle

import numpy as np
import pytest
from test_python_libraries import imported, jax_device, torch_on

import tailfold

pytestmark = pytest.mark.usefixtures("in_process")
GAUSS = "a[i] = sum(j: exp(-sum(d: (x[i, d] - y[j, d])^2) / s) * b[j])"
GAUSS_SHAPES = {"x": (3, 2), "y": (4, 2), "b": (4,), "s": ()}

# The shapes of the inputs that are varied, which are complex if their names start with z, and then the other inputs.
CASES = {
    "gauss": (GAUSS, GAUSS_SHAPES, {}),
    "outputs of each kind": (
        "param p = 2; top = argmax(i: x[i]); y[i] = x[i]^p; hits = find(i: x[i] > 1)\n"
        "total = sum(r: y[hits[r, 0]] * x[top])  # no line break follows",
        {"x": (5,), "p": ()},
        {},
    ),
    "ranges": (
        "let half(n) = n // 2\nlet w[lag in -half(L)..1, t in 1..3 by H] = x[t] * x[t + lag]\n"
        "c[t, lag] = sin(w[lag, t]); e[k in 2..4 by 2] = x[k]^3",
        {"x": (5,)},
        {"L": np.float32(2), "H": 2.0},
    ),
    "complex": (
        "w[k] = sum(i: z[i] * exp(1j * q[k] * conj(z0))); size = abs(w[0] * z[1])",
        {"z": (2,), "q": (3,), "z0": ()},
        {},
    ),
    "matlab": ("y[i] = s * u[i] * v[i]^2 * v[0, 1] / len(n)", {"u": (3, 1), "v": (1, 3), "s": (1, 1), "n": (2,)}, {}),
    "taken names": (
        "let grad(i) = x[i + 1] - x[i]; let real (v) = v^2; d_x[i in 0..1] = real(grad(i)) * i0; weighted = d_x[1] * x[0]",
        {"x": (3,), "i0": ()},
        {},
    ),
    "gather": ("y[e] = x[at[e]] * x[e % 2]", {"x": (3,)}, {"at": np.array([2, 0, 2, 2])}),
    "a gradient": ("F[i] = -grad(sum(k: x[k]^2 * x[0]^2), x[i])", {"x": (3,)}, {}),
}
cases = pytest.mark.parametrize("case", CASES)
devices = pytest.mark.parametrize("device", ["cpu", "cuda"])


def arrays(shapes):
    random = np.random.default_rng(3)
    return {
        name: np.asarray(0.5 + random.random(shape) + (1j * random.random(shape) if name[0] == "z" else 0))
        for name, shape in shapes.items()
    }


def tensors(shapes, device):
    return {name: torch_on(device).tensor(x, device=device, requires_grad=True) for name, x in arrays(shapes).items()}


def positional(text, names, others):
    """Of several outputs, integers are left out: the libraries' checks mistake them for others."""
    formula = tailfold.compile(text)

    def function(*values):
        results = formula(dict(zip(names, values, strict=True)), **others)
        return tuple(each for each in results if "int" not in str(each.dtype)) if formula.outputs[1:] else results

    return function


def gauss_by_hand(library, x, y, b, s):
    return library.exp(-((x[:, None] - y) ** 2).sum(-1) / s) @ b


@devices
@cases
def test_pytorch_s_first_and_second_derivatives(case, device):
    torch = torch_on(device)
    text, shapes, others = CASES[case]
    function, values = positional(text, shapes, others), tuple(tensors(shapes, device).values())
    assert torch.autograd.gradcheck(function, values)
    assert torch.autograd.gradgradcheck(function, values, fast_mode=True, check_undefined_grad=False)


@devices
def test_a_third_derivative(device):
    torch = torch_on(device)
    x = torch.tensor([0.5, 2.0], device=device, requires_grad=True)
    value = tailfold.compile("y[i] = x[i]^4")(x=x)
    for _ in range(3):
        [value] = torch.autograd.grad(value.sum(), x, create_graph=True)
    assert value.tolist() == [12, 48]


@devices
def test_only_what_is_used_and_needed_is_derived(device):
    torch = torch_on(device)
    formula = tailfold.compile("root[i] = sqrt(x[i] - 1); y[i] = w[i] * x[i]^2")
    x, w = torch.tensor([-1.0, 1.0], device=device, requires_grad=True), torch.tensor([2.0, 3.0], device=device)
    for _ in range(4):
        x.grad = None
        formula(x=x, w=w).y.sum().backward()
        assert x.grad.tolist() == [-4, 6]
    assert [*formula._pullbacks] == [(("y",), ("x",))]
    assert pickle.loads(pickle.dumps(formula))(x=x, w=w).y.requires_grad
    assert formula.explain(x=x, w=w) == formula.explain(x=x.detach(), w=w)
    with torch.no_grad():
        assert not formula(x=x, w=w).y.requires_grad


@devices
def test_gradients_have_their_inputs_types_and_places(device):
    torch = torch_on(device)
    x = torch.ones(2, dtype=torch.half, device=device, requires_grad=True)
    s, w = torch.tensor(3.0, dtype=torch.double, requires_grad=True), np.array([2.0, 1.0])
    y = tailfold.compile("y[i] = s * w[i] * x[i]")(w=w[::-1], s=s, x=x)
    w[:] = 0
    y.gather(0, torch.tensor([1], device=device), sparse_grad=True).sum().backward()
    assert (x.grad.tolist(), x.grad.dtype, s.grad.item(), s.grad.is_cuda) == ([0, 6], torch.half, 2, False)


def test_what_would_lose_a_gradient_is_refused():
    torch = torch_on("cpu")
    square, x = tailfold.compile("y[i] = x[i]^2"), torch.ones(2, requires_grad=True)
    for inputs in ({"x": x, "out": torch.empty(2)}, {"x": x.detach(), "out": x}):
        with pytest.raises(tailfold.InputError, match="requires a gradient.* no out"):
            square(**inputs)
    with torch.autograd.forward_ad.dual_level(), pytest.raises(tailfold.InputError, match="forward mode"):
        square(x=torch.autograd.forward_ad.make_dual(torch.ones(2), torch.ones(2)))
    changed = x * 1
    y = square(x=changed)
    changed += 1
    with pytest.raises(RuntimeError, match="inplace"):
        y.sum().backward()


def test_a_gradient_on_another_stream_waits_for_its_cotangent():
    torch = torch_on("cuda")
    square, x = tailfold.compile("y[i] = x[i]^2"), torch.ones(1000, device="cuda", requires_grad=True)
    for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
        stream.wait_stream(torch.cuda.default_stream())
        with torch.cuda.stream(stream):
            for n in range(4):
                y = square(x=x)
                torch.cuda._sleep(50_000_000)
                assert torch.autograd.grad(y, x, torch.full_like(y, n))[0].sum().item() == 2000 * n


@devices
def test_torch_func(device):
    torch = torch_on(device)
    gauss = positional(GAUSS, GAUSS_SHAPES, {})
    x, *rest = (tensor.detach() for tensor in tensors(GAUSS_SHAPES, device).values())

    def results(function):
        hessian = torch.func.jacrev(torch.func.grad(lambda x: function(x, *rest).sum()))
        return hessian(x), torch.vmap(lambda x: function(x, *rest), in_dims=2)(torch.stack([x, 2 * x], 2))

    torch.testing.assert_close(results(gauss), results(lambda *values: gauss_by_hand(torch, *values)))


@devices
@pytest.mark.parametrize("case", ["gauss", "complex", "matlab"])
def test_the_operator_passes_opcheck(case, device):
    torch = torch_on(device)
    __import__("tailfold._torch")
    text, shapes, _ = CASES[case]
    arguments = tailfold.compile(text)._key, " ".join(shapes), [*tensors(shapes, device).values()], []
    assert set(torch.library.opcheck(torch.ops.tailfold.call.default, arguments).values()) == {"SUCCESS"}


@devices
def test_torch_compile_takes_one_graph_for_any_length(device):
    torch = torch_on(device)
    formula = tailfold.compile(GAUSS + "; top = argmax(i: a[i]); unused[i] = sqrt(-a[i]^2)")

    def loss(x, y, b):
        results = formula(x=2 * x, y=y, b=b, s=0.5)
        return results.a.sum() * (1 + results.top)

    compiled = torch.compile(loss, fullgraph=True, dynamic=True, backend="aot_eager")
    for rows in (3, 5, 6):
        values = [*tensors({"x": (rows, 2), "y": (4, 2), "b": (4,)}, device).values()]
        with torch.compiler.set_stance("default" if rows == 3 else "fail_on_recompile"):
            found = compiled(*values)
        torch.testing.assert_close(torch.autograd.grad(found, values), torch.autograd.grad(loss(*values), values))


def test_torch_compile_follows_what_decides_a_shape():
    torch = torch_on("cpu")
    head = tailfold.compile("let last = n - 1; y[i in 0..last] = x[i]^2")
    x = torch.arange(5.0, requires_grad=True)
    for kind, is_whole in ((int, True), (torch.tensor, False)):
        torch.compiler.reset()
        compiled = torch.compile(lambda x, n: head(x=x, n=n).mean(), fullgraph=is_whole, backend="aot_eager")
        for n in (1, 2, 4):
            assert torch.autograd.grad(compiled(x, kind(n)), x)[0].tolist() == [2 * i / n * (i < n) for i in range(5)]


@pytest.mark.filterwarnings("ignore:Dynamo")
def test_torch_compile_leaves_what_the_operator_cannot_do_to_an_eager_call():
    torch = torch_on("cpu")
    square, x, y = tailfold.compile("y[i] = x[i]^2"), torch.arange(3.0), torch.empty(3)
    torch.compile(lambda x: square(x=x, out=y), backend="eager")(x)
    slope = torch.compile(torch.func.grad(lambda x: square(x=x).sum()), backend="aot_eager")(x)
    assert (y.tolist(), slope.tolist()) == ([0, 1, 4], [0, 2, 4])
    scale = tailfold.compile("y[i] = s * w[i] * x[i]")
    whole = torch.compile(lambda w: scale(x=x, w=w, s=np.float32(2)), backend="eager", fullgraph=True)
    assert whole(np.arange(3)).tolist() == [0, 2, 8]
    with pytest.raises(tailfold.InputError, match="masked"):
        torch.compile(lambda w: scale(x=x, w=w, s=2), backend="eager")(np.ma.masked_equal([1, 2, 3], 2))


@pytest.fixture(params=["cpu", "gpu"])
def jax(request):
    jax = imported("jax")
    before = jax.config.jax_enable_x64
    with jax.default_device(jax_device(request.param)):
        yield jax
    jax.config.update("jax_enable_x64", before)


@cases
def test_jax_s_first_and_second_derivatives(case, jax):
    jax.config.update("jax_enable_x64", True)
    text, shapes, others = CASES[case]
    function = positional(text, shapes, others)
    check_grads = __import__("jax.test_util").test_util.check_grads
    check_grads(function, [*map(jax.numpy.asarray, arrays(shapes).values())], order=2, modes=["rev"])


def test_jax_s_transformations_compose(jax):
    gauss = positional(GAUSS, GAUSS_SHAPES, {})
    x, y, b, _ = (jax.numpy.asarray(array, "float32") for array in arrays(GAUSS_SHAPES).values())

    def results(function):
        def loss(x, s):
            return (function(x, y, b, s) ** 2).sum()

        both = jax.value_and_grad(loss, (0, 1))
        batch = jax.numpy.stack([x, 2 * x])
        inside = jax.grad(jax.grad(jax.jit(loss), 1), 1)
        return both(x, 0.5), jax.jit(both)(x, 0.5), jax.vmap(both, (0, None))(batch, 0.5), inside(x, 0.5)

    with jax.default_matmul_precision("highest"):
        expected = results(lambda *values: gauss_by_hand(jax.numpy, *values))
    for found, right in zip(jax.tree.leaves(results(gauss)), jax.tree.leaves(expected), strict=True):
        assert (found.dtype, found.devices()) == (right.dtype, right.devices())
        np.testing.assert_allclose(found, right, rtol=1e-4)


def test_jit_keeps_types_and_refuses_shapes_that_it_cannot_know(jax):
    x = jax.numpy.arange(4, dtype="float32")
    head = tailfold.compile("y[i in 0..<n] = s * x[i]")
    assert jax.jit(lambda x: head(x=x, n=2, s=3))(x).tolist() == [0, 3]
    with pytest.raises(tailfold.InputError, match="a range or a find reads n"):
        jax.jit(lambda n: head(x=x, n=n, s=3))(2)
    with pytest.raises(Exception, match="jax_enable_x64"):
        jax.jit(lambda s: head(x=[2**40], n=1, s=s))(2).block_until_ready()
    jax.config.update("jax_enable_x64", True)
    assert jax.jit(lambda s: head(x=x, n=2, s=s))(0.5).dtype == np.float32


def test_a_value_and_its_gradient_are_what_scipy_minimizes():
    minimize = pytest.importorskip("scipy.optimize").minimize
    rosenbrock = tailfold.compile("f = 100 * (p[1] - p[0]^2)^2 + (1 - p[0])^2; g[k] = grad(f, p[k])")
    for method in ("BFGS", "L-BFGS-B", "SLSQP"):
        np.testing.assert_allclose(
            minimize(lambda p: rosenbrock(p=p), [-1, 2], jac=True, method=method).x, 1, atol=0.01
        )
