"""What is measured. A suite checks Toprope's results, and gives rows of its rivals' median seconds."""

import ctypes
import importlib
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import product
from models import MODELS
from numpy.typing import NDArray
from race import Job, race, race_first_calls

Array = NDArray[Any]

LARGE = 2**24
SIZES = (2**10, 2**16, 1_000_003, 2**20, LARGE)
CHECKED_SIZES = (2**16, 2**20, LARGE)
DTYPES = ("float16", "float32")
TOLERANCE = {"float16": 1e-3, "float32": 1e-4, "int32": 0}
MATMUL_SIDE = 1024
SIZE_ON_950 = 2**21
SMALL_TILE, LARGE_TILE, SOFTMAX_ROW = 128, 4096, 1024
LEAST_THREADED_BYTES = 2**20
MODEL_SCALE, GROWTH_SCALES, FIRST_CALL_SCALES = 8, (3, 30), (5, 6, 7, 9, 10, 11, 12)


@dataclass
class Row:
    name: str
    dtype: str
    size: int
    figures: dict[str, float]


def _divide_by_one_plus_exp(numerator: Array | int, x: Array, out: Array) -> Array:
    np.add(np.exp(np.negative(x, out=out), out=out), 1, out=out)
    return np.divide(numerator, out, out=out)


# For each of ops/: its name in PyTorch's aten, and the same in NumPy.
OPERATORS: dict[str, tuple[str, Callable[..., Any]]] = {
    "abs": ("abs", np.abs),
    "add": ("add", np.add),
    "sigmoid": ("sigmoid", partial(_divide_by_one_plus_exp, 1)),
    "silu": ("silu", lambda x, out: _divide_by_one_plus_exp(x, x, out)),
    "sinh": ("sinh", np.sinh),
    "tanh": ("tanh", np.tanh),
    "asinh_v2": ("asinh", np.arcsinh),
}


@cache
def _torch(threads: int) -> Any:
    torch = importlib.import_module("torch")
    torch.set_num_threads(threads)
    return torch


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads)


def _shared_out(function: Callable[[Array, Array], object], out: Array, x: Array, threads: int) -> Job:
    """`function(out, x)` on equal shares. It must release the interpreter's lock."""
    if x.nbytes < LEAST_THREADED_BYTES:
        return partial(function, out, x)
    outs, xs = np.array_split(out, threads), np.array_split(x, threads)
    return lambda: list(_pool(threads).map(function, outs, xs))


@cache
def _values(dtype: str, seed: int) -> Array:
    return np.random.default_rng(seed).uniform(-10, 10, LARGE).astype(dtype)


def _checked(job: Job, out: Array, expected: Array) -> Job:
    out.view(np.uint8).fill(0xFF)  # a NaN, or -1
    job()
    tolerance = TOLERANCE[out.dtype.name]
    if not np.allclose(out, expected, rtol=tolerance, atol=tolerance):
        raise AssertionError(f"wrong results from {job}")
    return job


class Case:
    """One of the elementwise operators, with its tensors."""

    def __init__(self, name: str, dtype: str, size: int) -> None:
        self.name = name
        self.inputs = [_values(dtype, seed)[:size] for seed in range(2 if name == "add" else 1)]
        self.out = np.empty(size, dtype)
        self.expected = OPERATORS[name][1](*(x.astype(np.float64) for x in self.inputs), out=np.empty(size))

    def on_toprope(self, threads: int, check: bool = False) -> Job:
        op = product.load(f"ops/{self.name}", threads, check=check)
        return _checked(partial(op, *self.inputs, out=self.out), self.out, self.expected)

    def on_numpy(self) -> Job:
        return partial(OPERATORS[self.name][1], *self.inputs, out=self.out)

    def on_pytorch(self, threads: int) -> Job:
        torch, name = _torch(threads), OPERATORS[self.name][0]
        function = getattr(torch, name, None) or getattr(torch._C._nn, name)
        # Until some lane has overflowed, the page with SLEEF's constant for that may be unmapped. Each masked
        # load from it then takes a microcode assist, and PyTorch's sigmoid is 50 times slower.
        extremes = torch.tensor([-1e4, 1e4, np.nan, 0] * 16).to(torch.from_numpy(self.out).dtype)
        function(*[extremes] * len(self.inputs))
        return partial(function, *map(torch.from_numpy, self.inputs), out=torch.from_numpy(self.out))


def operators(threads: int) -> Iterator[Row]:
    """Each elementwise operator beside PyTorch, NumPy and a plain copy."""
    for name in OPERATORS:
        for dtype in DTYPES:
            for size in SIZES:
                case = Case(name, dtype, size)
                rivals: dict[str, Job] = {
                    "Toprope": case.on_toprope(threads),
                    "PyTorch": case.on_pytorch(threads),
                    "NumPy": case.on_numpy(),
                    "copy": _shared_out(np.copyto, case.out, case.inputs[0], threads),
                }
                yield Row(name, dtype, size, race(rivals))


def models(threads: int) -> Iterator[Row]:
    """The operators of real models beside PyTorch, with checks off and on."""
    for name, make in MODELS.items():
        model = make(_torch(threads), MODEL_SCALE)
        rivals = {
            "Toprope": model.on_toprope(threads),
            "PyTorch": model.peer,
            "checked": model.on_toprope(threads, check=True),
        }
        yield Row(name, model.shape, MODEL_SCALE, race(rivals))


def checks(threads: int) -> Iterator[Row]:
    """Each elementwise operator with checks off and on."""
    for name in OPERATORS:
        for dtype in DTYPES:
            for size in CHECKED_SIZES:
                case = Case(name, dtype, size)
                rivals = {"Toprope": case.on_toprope(threads), "checked": case.on_toprope(threads, True)}
                yield Row(name, dtype, size, race(rivals))


def first_checks(threads: int) -> Iterator[Row]:
    """Checked calls on sizes that the operator has not met, so that it has no earlier blocks to follow."""

    def row(name: str, size: str, pairs: Iterator[tuple[Job, Job]]) -> Row:
        return Row(name, size, 0, dict(zip(("Toprope", "checked"), race_first_calls(pairs), strict=True)))

    for name, make in MODELS.items():
        usual = make(_torch(threads), MODEL_SCALE)
        plain, checked = (product.load(usual.folder, threads, usual.op, check) for check in (False, True))
        usual.verified(usual.call(checked))
        others = (make(_torch(threads), scale) for scale in FIRST_CALL_SCALES)
        yield row(name, "near the usual one", ((each.call(plain), each.call(checked)) for each in others))
    for size in CHECKED_SIZES:
        case = Case("add", "float16", size)
        plain, checked = (product.load("ops/add", threads, check=check) for check in (False, True))
        _checked(partial(checked, *case.inputs, out=case.out), case.out, case.expected)
        parts = ([each[: size - 256 * step] for each in (*case.inputs, case.out)] for step in range(1, 10))
        pairs = ((partial(plain, x, y, out=z), partial(checked, x, y, out=z)) for x, y, z in parts)
        yield row("add", f"near 2^{size.bit_length() - 1}, float16", pairs)


def matmul(threads: int) -> Iterator[Row]:
    """ops/matmul, on halves, beside float32 addmm."""
    side, torch = MATMUL_SIDE, _torch(threads)
    a, b = (_values("float16", seed)[: side * side].reshape(side, side) / 16 for seed in range(2))
    bias, c = _values("float32", 0)[:side], np.empty((side, side), np.float32)
    ours = partial(product.load("ops/matmul", threads), a, b, bias, out=c)
    operands = (torch.from_numpy(x.astype(np.float32)) for x in (bias, a, b))
    rivals: dict[str, Job] = {
        "Toprope": _checked(ours, c, a.astype(np.float64) @ b.astype(np.float64) + bias),
        "PyTorch": partial(torch.addmm, *operands, out=torch.from_numpy(c)),
    }
    yield Row("matmul", "float16", 2 * side**3, race(rivals))


def _kernel(op: str, threads: int, row: int, inputs: list[Array], out: Array, expected: Array) -> Job:
    tiled = [x.reshape(-1, row) for x in inputs]
    job = partial(product.load("bench/kernels", threads, op), *tiled, out=out.reshape(-1, row))
    return _checked(job, out, expected)


@cache
def _plain_loops() -> ctypes.CDLL:
    return ctypes.CDLL(str(product.BUILD / "bench/libplain_loop.so"))


def _plain_loop(name: str, out: Array, *inputs: Array) -> None:
    pointers = (ctypes.c_void_p(tensor.ctypes.data) for tensor in (out, *inputs))
    _plain_loops()[name](*pointers, ctypes.c_size_t(out.size))


def kernels(threads: int) -> Iterator[Row]:
    """Kernels like users' own, each beside one peer."""
    for dtype in DTYPES:
        case = Case("add", dtype, LARGE)
        add = partial(_kernel, "TiledAdd", threads, inputs=case.inputs, out=case.out, expected=case.expected)
        rivals = {"Toprope": add(SMALL_TILE), f"tiles of {LARGE_TILE:,}": add(LARGE_TILE)}
        yield Row(f"add in tiles of {SMALL_TILE}", dtype, LARGE, race(rivals))

    x, out = _values("float32", 0), np.empty(LARGE, np.float32)
    in_c = _shared_out(partial(_plain_loop, "plain_affine"), out, x, threads)
    for op, memory in (("ScalarAffine", "GM"), ("TiledAffine", "UB")):
        rivals = {
            "Toprope": _kernel(op, threads, LARGE_TILE, [x], out, 2 * x + 1),
            "the loop in C": _checked(in_c, out, 2 * x + 1),
        }
        yield Row(f"GetValue and SetValue in {memory}", "float32", LARGE, race(rivals))

    torch = _torch(threads)
    rows, softmax = (torch.from_numpy(tensor.reshape(-1, SOFTMAX_ROW)) for tensor in (x, out))
    expected = torch.softmax(rows.double(), -1).numpy().ravel()
    rivals = {
        "Toprope": _kernel("RowSoftmax", threads, SOFTMAX_ROW, [x], out, expected),
        "PyTorch": partial(torch.softmax, rows, -1, out=softmax),
    }
    yield Row(f"softmax of rows of {SOFTMAX_ROW:,}", "float32", LARGE, race(rivals))


def chip_950(threads: int) -> Iterator[Row]:
    """The 950's threads beside plain C, and its registers beside the vector call. All have one thread."""
    case = Case("asinh_v2", "float32", SIZE_ON_950)
    [x] = case.inputs
    table = x.view(np.int32)
    ids = np.random.default_rng(0).integers(SIZE_ON_950, size=SIZE_ON_950, dtype=np.int32)

    def row(name: str, folder: str, op: str | None, inputs: list[Array], expected: Array, peer: Job) -> Row:
        tiled, out = [each.reshape(-1, LARGE_TILE) for each in inputs], case.out.view(inputs[0].dtype)
        rivals = {"peer": _checked(peer, out, expected)}
        for rival, check in (("Toprope", False), ("checked", True)):
            operator = product.load(folder, 1, op, check, "ascend950")
            rivals[rival] = _checked(
                partial(operator, *tiled, out=out.reshape(-1, LARGE_TILE)), out, expected
            )
        return Row(name, out.dtype.name, SIZE_ON_950, race(rivals))

    in_c = partial(_plain_loop, "plain_affine", case.out, x)
    yield row("SIMT `2 * x[i] + 1`, beside plain C", "bench/kernels", "ThreadAffine", [x], 2 * x + 1, in_c)
    in_c = partial(_plain_loop, "plain_gather", case.out, table, ids)
    yield row(
        "SIMT `x[ids[i]]`, beside plain C", "bench/kernels", "ThreadGather", [table, ids], table[ids], in_c
    )
    by_vectors = case.on_toprope(1)
    yield row("asinh in registers, beside `Asinh`", "ops/asinh_v2", None, [x], case.expected, by_vectors)


def instruction_sets(threads: int) -> Iterator[Row]:
    """Each instruction set that this CPU has, the portable code among them."""
    sets = product.InstructionSets()

    def using(name: str, job: Job) -> None:
        sets.choose(name)
        job()

    for name in OPERATORS:
        for dtype in DTYPES:
            case = Case(name, dtype, LARGE)
            job = case.on_toprope(threads)
            rivals = {
                each: _checked(partial(using, each, job), case.out, case.expected) for each in sets.names
            }
            figures = race(rivals)
            sets.choose(sets.default)
            yield Row(name, dtype, LARGE, figures)


def scaling(threads: int) -> Iterator[Row]:
    """1, 2, 4 and so on up to all the threads."""
    counts = sorted({2**power for power in range(threads.bit_length())} | {threads})
    for name in OPERATORS:
        for dtype in DTYPES:
            case = Case(name, dtype, LARGE)
            yield Row(name, dtype, LARGE, race({str(count): case.on_toprope(count) for count in counts}))


def _status_bytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(f"{field}:"))


def _bytes_beyond_tensors(size: int, threads: int) -> int:
    x, out = np.ones(size, np.float32), np.ones(size, np.float32)
    before = _status_bytes("VmRSS")
    product.load("ops/asinh_v2", threads)(x, out=out)
    return _status_bytes("VmHWM") - before


def memory(threads: int) -> Iterator[Row]:
    """How far importing Toprope, loading an operator and calling it raise a new process's peak memory."""
    for size in (2**20, LARGE, 2**27):
        with multiprocessing.get_context("spawn").Pool(1) as process:
            yield Row(
                "asinh_v2", "float32", size, {"bytes": process.apply(_bytes_beyond_tensors, (size, threads))}
            )


def _checked_bytes(name: str, scale: int, threads: int) -> int:
    model = MODELS[name](_torch(threads), scale)
    for output in model.outputs:
        output.random_(100)
    job = model.unverified(threads, check=True)
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again
    before = _status_bytes("VmRSS")
    job()
    return _status_bytes("VmHWM") - before


def checked_scaling(threads: int) -> Iterator[Row]:
    """A checked call on all threads against one, and at ten times the size."""
    for name in ("moe_gate", "flash_attention"):
        small, large = (MODELS[name](_torch(threads), scale) for scale in GROWTH_SCALES)
        rivals = {
            "small": small.on_toprope(threads, True),
            "large": large.on_toprope(threads, True),
            "one thread": large.on_toprope(1, True),
        }
        figures = race(rivals)
        for size, scale in zip(("small", "large"), GROWTH_SCALES, strict=True):
            with multiprocessing.get_context("spawn").Pool(1) as process:
                figures[f"{size} bytes"] = process.apply(_checked_bytes, (name, scale, threads))
        yield Row(name, large.shape, threads, figures)


SUITES = {
    suite.__name__: suite
    for suite in (
        models,
        checks,
        first_checks,
        checked_scaling,
        operators,
        matmul,
        kernels,
        chip_950,
        instruction_sets,
        scaling,
        memory,
    )
}
