"""The shipped operators on the GPU beside PyTorch's own CUDA operators. Prints a Markdown table."""

# mypy: disable-error-code="import-not-found"

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import toprope
import torch
from models import MODELS

OPS = Path(__file__).resolve().parent.parent / "ops"
ELEMENTS = 1 << 26
MATRIX_SIDE = 4096
ROUNDS = 30
MODEL_SCALE = 32
# A row of add_rms_norm needs more than the Unified Buffer of the SoC `gpu`.
MODEL_SOCS = {"add_rms_norm": "Ascend910B1", "embedding": "gpu", "moe_gate": "gpu", "flash_attention": "gpu"}
PEERS: dict[str, Callable[..., Any]] = {
    "abs": torch.abs,
    "add": torch.add,
    "asinh_v2": torch.asinh,
    "sigmoid": torch.sigmoid,
    "silu": torch.ops.aten.silu.out,
    "sinh": torch.sinh,
    "tanh": torch.tanh,
}


def race(*runners: Callable[[], Any]) -> list[float]:
    """Median seconds from call to completion, with the runners taking turns."""
    times: list[list[float]] = [[] for _ in runners]
    for _ in range(ROUNDS):
        for runner, own in zip(runners, times, strict=True):
            start = time.perf_counter()
            runner()
            torch.cuda.synchronize()
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in times]


def elementwise() -> None:
    print("| Operator | Type | Toprope, G elements/s | PyTorch | Ratio |\n| --- | --- | --- | --- | --- |")
    ratios = []
    for name, peer in PEERS.items():
        operator = toprope.load(OPS / name, device="cuda", soc="gpu")
        for dtype, tolerance in ((torch.float16, 2e-3), (torch.float32, 1e-4)):
            inputs = [
                (torch.rand(ELEMENTS, device="cuda") * 16 - 8).to(dtype) for _ in range(1 + (name == "add"))
            ]
            got, wanted = torch.empty_like(inputs[0]), torch.empty_like(inputs[0])
            ours, theirs = race(partial(operator, *inputs, out=got), partial(peer, *inputs, out=wanted))
            torch.testing.assert_close(got, wanted, atol=tolerance, rtol=tolerance)
            ratios.append(theirs / ours)
            rates = f"{ELEMENTS / ours / 1e9:.0f} | {ELEMENTS / theirs / 1e9:.0f}"
            print(f"| {name} | {str(dtype).removeprefix('torch.')} | {rates} | {ratios[-1]:.2f} |")
    print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}.")


def matmul() -> None:
    a, b = (torch.randn(MATRIX_SIDE, MATRIX_SIDE, device="cuda").half() for _ in range(2))
    bias = torch.randn(MATRIX_SIDE, device="cuda")
    got, product = torch.empty_like(a, dtype=torch.float32), torch.empty_like(a)
    operator = toprope.load(OPS / "matmul", device="cuda", soc="gpu")
    seconds = race(
        partial(operator, a, b, bias, out=got), partial(torch.addmm, bias.half(), a, b, out=product)
    )
    torch.testing.assert_close(got, torch.addmm(bias, a.float(), b.float()), atol=1e-2, rtol=1e-3)
    ours, theirs = (2 * MATRIX_SIDE**3 / each / 1e12 for each in seconds)
    print(f"matmul at {MATRIX_SIDE}^3: {ours:.0f} TFLOP/s, against {theirs:.0f} for cuBLAS through addmm.")


def models() -> None:
    print("\n| Operator | Size | Toprope, ms | PyTorch | Ratio |\n| --- | --- | --- | --- | --- |")
    for name, soc in MODEL_SOCS.items():
        with torch.device("cuda"):
            model = MODELS[name](torch, MODEL_SCALE)
        operator = toprope.load(OPS / name, device="cuda", soc=soc)
        ours, theirs = race(model.verified(model.call(operator)), model.peer)
        print(f"| {name} | {model.shape} | {ours * 1e3:.2f} | {theirs * 1e3:.2f} | {theirs / ours:.2f} |")


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    elementwise()
    matmul()
    models()
