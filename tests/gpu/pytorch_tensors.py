"""Calls an operator on PyTorch's CUDA tensors, between PyTorch's own work on a stream of its own."""

from pathlib import Path

import toprope
import torch
from toprope.pytorch import register

operator = toprope.load(Path(__file__).resolve().parent.parent.parent / "ops/abs", device="cuda", soc="gpu")
with torch.cuda.stream(torch.cuda.Stream()):
    x = torch.zeros(1 << 24, device="cuda")
    total = torch.zeros_like(x)
    for _ in range(20):
        total += operator(x.sub_(1))
    assert (total == 210).all()
    matrix = torch.randn(300, 70, device="cuda")
    assert torch.equal(operator(matrix.T), matrix.T.abs())
    assert torch.equal(operator(matrix.flatten()[1:]), matrix.flatten()[1:].abs())
    assert torch.equal(register(operator, "example::abs")(matrix), matrix.abs())
