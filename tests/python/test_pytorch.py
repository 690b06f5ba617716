import importlib
import itertools

import pytest
from harness import ROOT

pytestmark = pytest.mark.pytorch
GALLERY = ROOT / "tests/project/gallery"
numbers = itertools.count()


@pytest.fixture
def torch(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "inductor"))
    module = importlib.import_module("torch")
    module.compiler.reset()
    return module


@pytest.fixture
def register(package, torch):
    def load_and_register(folder, **options):
        op = package.load(ROOT / folder, **options)
        return importlib.import_module("toprope.pytorch").register(op, f"example::op{next(numbers)}")

    return load_and_register


def counting_graphs(torch, model, **options):
    """The compiled model, and the list of graphs that it has needed so far."""
    graphs = []
    return torch.compile(model, backend=lambda graph, _: graphs.append(graph) or graph, **options), graphs


def test_tensors_in_give_tensors_out(package, torch):
    absolute, x = package.load(ROOT / "ops/abs"), torch.randn(33, 65)
    views = (x, x.T, x.flatten()[1:], x[0, 0], x[:0], x.clone().requires_grad_(), torch._neg_view(x))
    for view in views:
        assert torch.equal(absolute(view), view.abs())
    out = torch.empty(65, 33).T
    assert absolute(x, out=out) is out
    assert torch.equal(out, x.abs())
    with pytest.raises(package.InputError, match="requires grad"):
        absolute(x, out=torch.empty(33, 65, requires_grad=True))


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_several_outputs_and_attributes_compile(package, torch, backend):
    op = package.load(ROOT / "tests/python/scale")
    importlib.import_module("toprope.pytorch").register(op, f"{backend}::scale")
    scale = getattr(torch.ops, backend).scale

    def model(x):
        y, copy = scale(x.T * 2, factor=3.0)
        return y - copy

    compiled = torch.compile(model, fullgraph=True, backend=backend)
    for length in range(2, 14):  # more shapes than torch.compile would compile one by one
        x = torch.randn(length, 5).bfloat16()
        assert torch.equal(compiled(x), x.T.float() * 4)


def test_a_product_needs_one_graph_for_all_lengths(register, torch):
    matmul = register("ops/matmul")
    compiled, graphs = counting_graphs(torch, lambda *given: matmul(*given).flatten(), dynamic=True)
    for m, k, n in [(16, 32, 48), (5, 7, 9), (100, 3, 20)]:
        a, b, bias = torch.ones(m, k).half(), torch.ones(k, n).half(), torch.ones(n)
        assert compiled(a, b, bias).tolist() == [k + 1] * (m * n)
    assert len(graphs) == 1


INFERENCES = {
    "flattened": (lambda m, n: (m * n,), 1),
    "padded and halved": (lambda m, n: (m + 2, n // 2), 1),
    "pooled": (lambda m, n: (m, (n - 3) // 4 + 1, 7), 1),
    "of a fixed width": (lambda m, n: (m,) if n == 20 else None, 1),
    "clamped": (lambda m, n: (min(m, 1000), n), 3),
    "rounded up": (lambda m, n: (-(-m // 32) * 32, n), 3),
    "of another rank when short": (lambda m, n: (m, n) if m > 2 else (n,), 3),
}


@pytest.mark.parametrize("name", INFERENCES)
def test_symbolic_shapes_agree_with_inference(package, torch, name):
    infer, wanted_graphs = INFERENCES[name]
    output_shapes = importlib.import_module("toprope._symbolic").output_shapes
    zeros = torch.library.custom_op(
        f"example::op{next(numbers)}",
        lambda x: x.new_zeros(infer(*x.shape)),
        mutates_args=(),
        schema="(Tensor x) -> Tensor",
    )
    zeros.register_fake(
        lambda x: x.new_empty(
            output_shapes(lambda shapes: infer(*shapes[0]) and [infer(*shapes[0])], [x.shape])[0]
        )
    )
    compiled, graphs = counting_graphs(torch, lambda x: tuple(zeros(x).shape), dynamic=True, fullgraph=True)
    for m, n in [(10, 20), (33, 57), (5000, 6)]:
        n = 20 if "fixed" in name else n
        assert compiled(torch.empty(m, n)) == infer(m, n)
    assert len(graphs) == wanted_graphs


def test_opcheck_passes(register, torch):
    x = torch.randn(4, 6)
    torch.library.opcheck(register("tests/python/scale"), (x.bfloat16(), x), {"factor": 0.5})
    torch.library.opcheck(register(GALLERY, op="SumList"), ([x, x.clone()],))
    torch.library.opcheck(register(GALLERY, op="Accumulate"), (x, torch.ones(1)))
    attributes = {"integer": 2, "flag": False, "text": "B", "integers": [1], "reals": [0.5], "flags": [True]}
    torch.library.opcheck(register(GALLERY, op="Echo"), (torch.tensor([5]),), attributes)


def test_a_change_in_place_survives_compilation(register, torch):
    accumulate = register(GALLERY, op="Accumulate")

    def model(total):
        accumulate(total, torch.ones(1))
        return total * 2

    total = torch.zeros(5)
    assert torch.compile(model, fullgraph=True)(total).tolist() == [2] * 5
    assert total.tolist() == [1] * 5


def test_a_shape_that_depends_on_values_is_left_out_of_the_graph(register, torch):
    iota = register(GALLERY, op="Iota")
    compiled = torch.compile(lambda length: iota(length + 1) * 2, backend="aot_eager")
    assert [len(compiled(torch.tensor([length]))) for length in (3, 5)] == [4, 6]


def test_a_backward_pass_can_be_added(register, torch):
    tanh = register("ops/tanh")
    tanh.register_autograd(
        lambda context, gradient: gradient * (1 - context.saved_tensors[0] ** 2),
        setup_context=lambda ctx, inputs, output: ctx.save_for_backward(output),
    )
    x = torch.randn(8, 16, requires_grad=True)
    torch.compile(lambda x: tanh(x).sum(), fullgraph=True)(x).backward()
    torch.testing.assert_close(x.grad, 1 - x.tanh() ** 2)
    assert tanh(x.to("meta")).device.type == "meta"
