"""Loads an operator project and calls it."""

import json
import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from ._report import KernelWarning, input_error, last_error, last_report
from ._tensors import TYPE_NAMES, Shape, allocator, describe, export, torch_stream, type_name, wait_for_torch

Settings = tuple[tuple[bytes, bytes | None], ...]
_LISTS = (list, tuple)  # `list | tuple` makes a new object each time, which shows in a small call
_REMEMBERED_CALLS = 256
# The address of a tensor that has no values. At a null one, inference might fall back on a guess.
_UNREADABLE = 64


@dataclass(frozen=True)
class Parameter:
    name: str
    presence: str  # required, optional or list
    dtypes: list[str]  # one for each combination of types that the operator registers


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str  # as an operator's JSON spells it: int, list_float ...
    required: bool


def _plain(value: Any) -> Any:
    """For what JSON does not know: NumPy's and PyTorch's numbers and arrays, and other sequences."""
    array = np.asarray(value)
    if array.dtype.kind not in "biufV":  # V is bfloat16's
        raise TypeError(value)
    return array.tolist()


def _attribute_text(name: str, value: object) -> bytes:
    try:
        text = (value if isinstance(value, str) else json.dumps(value, default=_plain)).encode()
    except (TypeError, ValueError, RuntimeError) as error:
        raise input_error(f"attribute {name} cannot be {value!r}") from error
    if b"\0" in text:
        raise input_error(f"attribute {name} cannot hold a null character")
    return text


def _first_tensor(arguments: Sequence[Any]) -> Any:
    for argument in arguments:
        tensor = _first_tensor(argument) if isinstance(argument, _LISTS) else argument
        if tensor is not None:
            return tensor
    return None


class Operator(_native.Caller):
    """An operator that `load` gave. Any number of threads may call it at once.

    `operator(*inputs, out=None, **named)` runs it, and returns its output or a tuple of them. Inputs go by
    position or by name, and attributes by name. Outputs are made like the first input, unless `out` has them:
    a tensor, or a tuple with an entry for each output.
    """

    def __init__(self, folder: bytes, options: Settings) -> None:
        loaded = _native.load(folder, options)
        if isinstance(loaded, int):
            raise last_error(loaded)
        self._source = os.path.abspath(folder), options
        self._handle = loaded[0]
        signature = json.loads(loaded[1])
        self.type: str = signature["type"]
        self.soc: str = signature["soc"]
        self._on_gpu: bool = signature["device"] == "cuda"
        self.inputs = [Parameter(**each) for each in signature["inputs"]]
        self.outputs = [Parameter(**each) for each in signature["outputs"]]
        self.attributes = [Attribute(**each) for each in signature["attributes"]]
        input_names, output_names = ([each.name for each in side] for side in (self.inputs, self.outputs))
        self.written = [name in output_names or not output_names for name in input_names]
        """For each input, whether the operator changes it in place."""
        self._twins = [input_names.index(name) if name in input_names else None for name in output_names]
        self._has_one_plain_output = self._twins == [None] and self.outputs[0].presence != "list"
        self.reads_values: bool = signature["reads_values"]
        """Whether its inference or tiling reads an input's values, and not only its shape."""
        self._inferred: dict[object, tuple[Shape, int]] = {}
        super().__init__(self._handle, self.written, len(self.outputs), self._on_gpu, export, np.ndarray)

    def __reduce__(self) -> tuple[Any, ...]:
        return Operator, self._source

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(each.name for each in side) for side in (self.inputs, self.outputs))
        return f"<toprope.Operator {self.type}({inputs}) -> ({outputs}) on {self.soc}>"

    def infer(self, /, *inputs: Any, **named: Any) -> list[Any]:
        """For each output its (shape, type name), or a list of them, by the operator's own inference.

        An input may be anything with a `shape` and a `dtype`, unless inference reads its values.
        """

        def outline(tensor: Any) -> Any:
            if isinstance(tensor, _LISTS):
                return [outline(each) for each in tensor]
            if not hasattr(tensor, "dtype") or (self.reads_values and hasattr(tensor, "tolist")):
                return export(tensor, False)
            return describe(type_name(tensor.dtype), tuple(map(int, tensor.shape)), _UNREADABLE)

        inputs, attributes = self._bind(inputs, named)
        counts = self._output_counts(inputs)
        described = self._infer([outline(each) for each in inputs], counts, attributes)
        return self._by_output([(shape, TYPE_NAMES[number]) for shape, number in described], counts)

    def _bind(self, given: Sequence[Any], named: dict[str, Any]) -> tuple[tuple[Any, ...], Settings]:
        names = [each.name for each in self.inputs]
        if len(given) > len(names):
            raise input_error(
                f"{self.type} takes the inputs ({', '.join(names)}), but {len(given)} were given"
            )
        for name in names[: len(given)]:
            if name in named:
                raise input_error(f"input {name} of {self.type} is given twice")
        inputs = (*given, *(named.get(name) for name in names[len(given) :]))
        attributes = (
            (name, value) for name, value in named.items() if name not in names and value is not None
        )
        return inputs, tuple((name.encode(), _attribute_text(name, value)) for name, value in attributes)

    def _infer(self, exported: list[Any], counts: list[int], attributes: Settings) -> list[tuple[Shape, int]]:
        if self._on_gpu and self.reads_values:
            wait_for_torch()
        described = _native.infer(self._handle, exported, counts, attributes)
        if isinstance(described, int):
            raise last_error(described)
        return described

    def _infer_and_remember(
        self, key: object, exported: list[Any], attributes: Settings
    ) -> tuple[Shape, int]:
        """Inference would be a fifth of a small call, and programs repeat their shapes."""
        (description,) = self._infer(exported, [1], attributes)
        if len(self._inferred) >= _REMEMBERED_CALLS:
            self._inferred.clear()
        if not self.reads_values:
            self._inferred[key] = description
        return description

    def _check_outputs(self, exported: list[Any], given: list[Any], attributes: Settings) -> None:
        if self._on_gpu:
            wait_for_torch()
        status = _native.check_outputs(self._handle, exported, given, attributes)
        if status:
            raise last_error(status)

    def _stream(self, inputs: Sequence[Any], out: Any) -> int | None:
        return torch_stream((*inputs, out))

    def _report(self, status: int) -> None:
        if status:
            raise last_error(status)
        warnings.warn(KernelWarning(last_report()), stacklevel=2)

    def _output_counts(self, inputs: Sequence[Any]) -> list[int]:
        """A list of outputs is as long as the input of its name, or else as the first list of inputs."""
        lengths = [len(each) for each in inputs if isinstance(each, _LISTS)]
        counts = []
        for output, twin in zip(self.outputs, self._twins, strict=True):
            if twin is not None:
                counts.append(
                    len(inputs[twin]) if isinstance(inputs[twin], _LISTS) else int(inputs[twin] is not None)
                )
            elif output.presence == "list" and not lengths:
                raise input_error(
                    f"output {output.name} of {self.type} is a list, so `out` must give its tensors"
                )
            else:
                counts.append(lengths[0] if output.presence == "list" else 1)
        return counts

    def _by_output(self, flat: list[Any], counts: list[int]) -> list[Any]:
        rest = iter(flat)
        groups = ([next(rest) for _ in range(count)] for count in counts)
        return [
            group if output.presence == "list" else next(iter(group), None)
            for output, group in zip(self.outputs, groups, strict=True)
        ]

    def _make_outputs(
        self, inputs: Sequence[Any], exported: list[Any], attributes: Settings
    ) -> tuple[Any, list[Any]]:
        """What the call returns, and its exports."""
        like = _first_tensor(inputs)
        if self._has_one_plain_output:
            key = _native.outline(exported), attributes
            shape, number = self._inferred.get(key) or self._infer_and_remember(key, exported, attributes)
            out, made = allocator(like.__class__)(like, shape, number)
            return out, [made]
        counts = self._output_counts(inputs)
        described = self._by_output(self._infer(exported, counts, attributes), counts)

        def allocate(shape: Shape, number: int) -> Any:
            return allocator(like.__class__)(like, shape, number)[0]

        outputs = [
            inputs[twin]
            if twin is not None
            else [allocate(*each) for each in own]
            if isinstance(own, list)
            else allocate(*own)
            for twin, own in zip(self._twins, described, strict=True)
        ]
        out = tuple(outputs) if len(outputs) > 1 else outputs[0] if outputs else None
        return out, [export(each, True) for each in outputs]

    def _several_outputs(self, out: Any) -> tuple[Any, ...]:
        if not isinstance(out, _LISTS) or len(out) != len(self.outputs):
            raise input_error(f"`out` must be a tuple with the {len(self.outputs)} outputs of {self.type}")
        return tuple(out)


def load(
    folder: str | os.PathLike[str],
    soc: str | None = None,
    device: str | None = None,
    check: bool | None = None,
    **options: object,
) -> Operator:
    """Builds and loads an operator project, whose code then runs in this process.

    The options are `op` and the settings that commands share, such as `threads=4`, `auto_sync=False` or
    `suppress=["leak"]`. One that is None or left out comes from the environment, as under `toprope exec`, or
    else has its default: checks off, on the CPU, with all its threads.
    """
    given = {"soc": soc, "device": device, "check": check, **options}
    settings = (
        (name.replace("_", "-").encode(), os.fsencode(each if isinstance(each, os.PathLike) else str(each)))
        for name, value in given.items()
        for each in (value if isinstance(value, Iterable) and not isinstance(value, str) else [value])
        if each is not None
    )
    return Operator(os.fsencode(folder), tuple(settings))
