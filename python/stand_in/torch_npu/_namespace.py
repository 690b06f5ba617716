"""torch.ops.npu, which has the vendor's operators and those that a project's generated binding adds."""

from typing import Any

import torch

from . import _operators
from ._refusals import missing


class _Namespace(torch._ops._OpNamespace):
    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except AttributeError:
            return getattr(_operators, name) if name in _operators.__all__ else missing("torch_npu", name)


torch.ops.npu.__class__ = _Namespace
