"""From PyTorch 2.5 on, `import torch` loads the vendor's torch_npu, so programs may leave that import out.

The stand-in has to be built first, and many scripts use PyTorch only for expected values. So it is loaded
when a program first reaches for `torch.npu` or `.npu()`, or before its first backward pass, after which
autograd takes no new device.
"""

import importlib
import sys
from typing import Any

import torch

_look_up = torch.__getattr__
_run_backward = torch.autograd._engine_run_backward


def _load_or_look_up(name: str) -> Any:
    return importlib.import_module("torch_npu").npu if name == "npu" else _look_up(name)


def _load_and_move(self: Any, *arguments: Any, **named: Any) -> Any:
    importlib.import_module("torch_npu")
    return self.npu(*arguments, **named)


def _load_and_run_backward(*arguments: Any, **named: Any) -> Any:
    importlib.import_module("torch_npu")
    return _run_backward(*arguments, **named)


def offer() -> None:
    if "torch_npu" in sys.modules:
        return
    torch.__getattr__ = _load_or_look_up
    torch.Tensor.npu = torch.nn.Module.npu = _load_and_move
    torch.autograd._engine_run_backward = _load_and_run_backward


def withdraw() -> None:
    """PyTorch lets a device have only names that are free."""
    if getattr(torch.Tensor, "npu", None) is _load_and_move:
        torch.__getattr__ = _look_up
        torch.autograd._engine_run_backward = _run_backward
        del torch.Tensor.npu, torch.nn.Module.npu
