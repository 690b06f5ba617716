"""Two ways to follow PyTorch code through tensors that are too large to compute."""

import ctypes
import math
from typing import Any

import torch
from task import bytes_of, tensors_in, with_tensors
from torch.utils._python_dispatch import TorchDispatchMode
from torch_npu._backend import library

PERIOD = 4 << 20  # TR_SPARSE_PERIOD


class _Mode(TorchDispatchMode):  # type: ignore[misc, unused-ignore]
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Otherwise PyTorch imports its compiler, which takes seconds."""
        return False


def _on_meta(operator: Any, arguments: Any, options: dict[str, Any]) -> Any:
    def outline(tensor: torch.Tensor) -> torch.Tensor:
        if tensor.is_meta:
            return tensor
        return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="meta")

    if any(formal.name == "device" and formal.kwarg_only for formal in operator._schema.arguments):
        options = {**options, "device": torch.device("meta")}
    return operator(*with_tensors(arguments, outline), **with_tensors(options, outline))


def _asked_elements(operator: Any, arguments: Any) -> int:
    """Of an operator that makes a tensor from a size."""
    for formal, given in zip(operator._schema.arguments, arguments, strict=False):
        if formal.name == "size" and isinstance(given, list | tuple):
            return int(math.prod(given))
        if formal.name in ("n", "end", "steps") and isinstance(given, int) and not tensors_in(arguments):
            return given
    return 0


def _changes_its_first(operator: Any) -> bool:
    return bool(operator.overloadpacket.__name__.endswith("_"))


class Outlining(_Mode):
    """Tensors of more than `limit` elements, and all that comes of them, have a shape and no values.

    It also counts the elements that operators make, and the multiplications of products and convolutions.
    """

    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit
        self.work = 0
        self.largest_bytes = 0

    def __torch_dispatch__(self, operator: Any, types: Any, arguments: Any = (), options: Any = None) -> Any:
        options = options or {}
        given = tensors_in([arguments, options])
        if any(each.is_meta for each in given) or _asked_elements(operator, arguments) > self.limit:
            result = _on_meta(operator, arguments, options)
            result = arguments[0] if _changes_its_first(operator) else result
        else:
            result = operator(*arguments, **options)
        made = [] if operator.is_view else tensors_in(result)
        self.largest_bytes = max([self.largest_bytes, *map(bytes_of, made)])
        if made:
            self.work += max(each.numel() for each in [*made, *given])
            self.work += self._multiplications(operator.overloadpacket.__name__, arguments, made[0])
        return result

    @staticmethod
    def _multiplications(name: str, arguments: Any, result: torch.Tensor) -> int:
        if name in ("mm", "bmm", "addmm", "baddbmm"):
            return int(result.numel() * tensors_in(arguments)[-2].shape[-1])
        if name == "convolution":
            is_transposed = arguments[6]
            return int(
                (arguments[0] if is_transposed else result).numel() * math.prod(arguments[1].shape[1:])
            )
        if "pool" in name and "adaptive" not in name and isinstance(arguments[1], list | tuple):
            return int(result.numel() * math.prod(arguments[1]))
        if "attention" in name:
            return int(2 * result.numel() * arguments[1].shape[-2])
        return 0


def repeat(tensor: torch.Tensor, pattern: torch.Tensor) -> None:
    """Fills a new tensor's memory with those bytes over and over, which takes none where it is sparse."""
    memory = torch.empty(0, dtype=torch.uint8, device=tensor.device).set_(tensor.untyped_storage())
    address = ctypes.c_void_p(memory.data_ptr())
    length = PERIOD if library.tr_global_is_sparse(address) else memory.numel()
    memory[:length].copy_(pattern.repeat(-(-length // pattern.numel()))[:length])
    library.tr_global_repeat_sparse(address)


library.tr_global_is_sparse.restype = ctypes.c_bool


class TooLarge(BaseException):
    """The host wants to read what was never computed."""


class Skipping(_Mode):
    """Operators on tensors of more than `limit` bytes are not run, and their results are zeros."""

    _FREE = ("empty", "new_empty", "resize_", "set_", "_unsafe_view", "record_stream")
    _ZEROS = ("zeros", "zeros_like", "new_zeros", "zero_")

    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit
        self.has_skipped = False

    def __torch_dispatch__(self, operator: Any, types: Any, arguments: Any = (), options: Any = None) -> Any:
        options = options or {}
        name, given = operator.overloadpacket.__name__, tensors_in([arguments, options])
        most_bytes = max([4 * _asked_elements(operator, arguments), *map(bytes_of, given)])
        if operator.is_view or name.startswith(self._FREE) or most_bytes <= self.limit:
            return operator(*arguments, **options)
        self.has_skipped |= name not in self._ZEROS
        device = torch.device(options.get("device") or (given[0].device if given else "cpu"))
        if device.type == "cpu" and any(each.device.type != "cpu" for each in given):
            raise TooLarge
        if name in ("zero_", "fill_", "copy_") and bytes_of(given[0]) == given[0].untyped_storage().nbytes():
            self._clear(given[0])
        if _changes_its_first(operator) or "out" in options:
            return options.get("out", arguments[0])
        if name in (
            "_to_copy",
            "clone",
            "zeros_like",
        ):  # the usual ones, for which outlines would import much
            dtype = options.get("dtype") or given[0].dtype
            return self._clear(torch.empty(given[0].shape, dtype=dtype, device=device))
        return with_tensors(
            _on_meta(operator, arguments, options),
            lambda like: self._clear(torch.empty(like.shape, dtype=like.dtype, device=device)),
        )

    @staticmethod
    def _clear(tensor: torch.Tensor) -> torch.Tensor:
        if tensor.device.type != "cpu":
            repeat(tensor, torch.zeros(PERIOD, dtype=torch.uint8))
        return tensor
