"""Hands NumPy arrays, PyTorch tensors and other DLPack tensors to the library, and makes new ones."""

import importlib
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ._report import input_error

Shape = tuple[int, ...]
Allocator = Callable[[Any, Shape, int], tuple[Any, Any]]

# A type is DLPack's code << 8 | bits.
_CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5}
_WIDTHS = {
    "int": (8, 16, 32, 64),
    "uint": (8, 16, 32, 64),
    "float": (16, 32, 64),
    "bfloat": (16,),
    "complex": (64, 128),
}
TYPES = {f"{kind}{bits}": _CODES[kind] << 8 | bits for kind in _CODES for bits in _WIDTHS[kind]} | {
    "bool": 6 << 8 | 8
}
TYPE_NAMES = {number: name for name, number in TYPES.items()}


def type_name(dtype: Any) -> str:
    """Of a type of NumPy's or PyTorch's, or of its name."""
    if isinstance(dtype, np.dtype | type):
        return str(np.dtype(dtype).name)
    return str(dtype).removeprefix("torch.")


def describe(
    name: str, shape: Shape, address: int = 0, strides: Shape | None = None, owner: object = None
) -> Any:
    """A tensor for the library where no DLPack capsule can be had."""
    if name not in TYPES:
        raise input_error(f"a tensor cannot be of type {name}")
    return address, TYPES[name] >> 8, TYPES[name] & 255, shape, strides, owner


def _export_array(array: np.ndarray[Any, Any], written: bool) -> Any:
    try:
        return array.__dlpack__()
    except (BufferError, TypeError):
        pass  # NumPy's DLPack refuses bfloat16, read-only memory and the odd layouts below
    if written and not array.flags.writeable:
        raise input_error("the operator writes to an array that is read-only")
    size = array.itemsize or 1
    if not array.dtype.isnative or any(stride % size for stride in array.strides):
        if written:
            raise input_error(
                "an array that is written needs native byte order, and strides of whole elements"
            )
        array = np.array(array, array.dtype.newbyteorder("="), order="C")
    strides = tuple(stride // size for stride in array.strides)
    return describe(array.dtype.name, array.shape, array.ctypes.data, strides, array)


def _torch_exporter() -> Callable[[Any, bool], Any]:
    torch = sys.modules["torch"]
    to_dlpack = torch.utils.dlpack.to_dlpack

    def export_tensor(tensor: Any, written: bool) -> Any:
        lazy = tensor.is_neg() or tensor.is_conj()  # its memory does not hold its values
        if written:
            if lazy or (tensor.requires_grad and torch.is_grad_enabled()):
                raise input_error("the operator writes to a tensor that requires grad, or is a lazy view")
            torch.autograd.graph.increment_version(tensor)
        try:
            return to_dlpack(tensor.resolve_neg().resolve_conj() if lazy else tensor)
        except (RuntimeError, BufferError) as error:
            raise input_error(f"PyTorch cannot share this tensor's memory: {error}") from error

    return export_tensor


def _export_other(tensor: Any, _: bool) -> Any:
    try:
        return tensor.__dlpack__()
    except BufferError as error:
        raise input_error(f"this {type(tensor).__name__} cannot share its memory: {error}") from error


def _export_list(tensors: Any, written: bool) -> list[Any]:
    if any(tensor is None or isinstance(tensor, list | tuple) for tensor in tensors):
        raise input_error("a list of tensors can hold only tensors")
    return [export(tensor, written) for tensor in tensors]


def _is_torch(kind: type) -> bool:
    return "torch" in sys.modules and issubclass(kind, sys.modules["torch"].Tensor)


@cache
def _exporter(kind: type) -> Callable[[Any, bool], Any]:
    if issubclass(kind, np.ndarray):
        return _export_array
    if issubclass(kind, np.generic):
        return lambda scalar, written: _export_array(np.broadcast_to(scalar, ()), written)
    if _is_torch(kind):
        return _torch_exporter()
    if issubclass(kind, list | tuple):
        return _export_list
    if kind is type(None):
        return lambda _, __: None
    if hasattr(kind, "__dlpack__"):
        return _export_other
    raise input_error(
        f"expected a NumPy array, a PyTorch tensor or another DLPack tensor, not {kind.__name__}"
    )


def export(argument: Any, written: bool) -> Any:
    """One parameter's tensor, list of tensors or None, as `_native` takes it."""
    return _exporter(argument.__class__)(argument, written)


def torch_stream(arguments: Any) -> int | None:
    """PyTorch's current CUDA stream, if any of the arguments is a tensor of its own on the GPU."""
    for argument in arguments:
        if isinstance(argument, list | tuple):
            if (stream := torch_stream(argument)) is not None:
                return stream
        elif getattr(argument, "is_cuda", False) and _is_torch(argument.__class__):
            # The public current_stream() takes several microseconds.
            return int(sys.modules["torch"]._C._cuda_getCurrentRawStream(argument.get_device()))
    return None


def wait_for_torch() -> None:
    """Before the library reads, on no stream of PyTorch's, a tensor that may be on the GPU."""
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        torch.cuda.current_stream().synchronize()


@cache
def _numpy_type(number: int) -> np.dtype[Any]:
    name = TYPE_NAMES.get(number)
    if name is None:
        raise input_error("an output has a type that NumPy lacks")
    if name == "bfloat16":
        try:
            importlib.import_module("ml_dtypes")
        except ImportError as error:
            raise input_error("a bfloat16 output needs PyTorch inputs, or the package ml_dtypes") from error
    return np.dtype(name)


def _new_array(_: Any, shape: Shape, number: int) -> tuple[Any, Any]:
    array = np.empty(shape, _numpy_type(number))
    return array, _export_array(array, False)


@cache
def allocator(kind: type) -> Allocator:
    """Makes an output and its export: PyTorch's for an input of its type, or else NumPy's."""
    if not _is_torch(kind):
        return _new_array
    torch = sys.modules["torch"]
    to_dlpack = torch.utils.dlpack.to_dlpack
    types = {number: getattr(torch, name, None) for number, name in TYPE_NAMES.items()}

    def new_tensor(like: Any, shape: Shape, number: int) -> tuple[Any, Any]:
        # empty_like is quicker, which shows in a small call.
        same = like.dtype is types[number] and like.shape == shape and like.is_contiguous()
        tensor = torch.empty_like(like) if same else like.new_empty(shape, dtype=types[number])
        return tensor, to_dlpack(tensor)

    return new_tensor
