"""Writes a sheet, and reads its inputs back: see tools/judge/sheet.h."""

import ctypes
import io
import json
import mmap
import pickle
from collections.abc import Callable
from typing import Any

import torch
from task import bytes_of

ALIGNMENT = 64


def describe(tensor: torch.Tensor) -> dict[str, Any]:
    return {"dtype": str(tensor.dtype).removeprefix("torch."), "shape": list(tensor.shape)}


class Writer:
    def __init__(self, path: str) -> None:
        self.file = open(path, "wb")  # noqa: SIM115
        self.index: dict[str, Any] = {}

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, *failure: Any) -> None:
        text = json.dumps(self.index).encode()
        self.file.write(text + len(text).to_bytes(8, "little"))
        self.file.close()

    def add_bytes(self, data: Any) -> list[int]:
        """Gives their offset and length."""
        self.file.write(bytes(-self.file.tell() % ALIGNMENT))
        return [self.file.tell(), self.file.write(data)]

    def add(self, tensor: torch.Tensor) -> list[int]:
        packed = tensor.detach().cpu().resolve_conj().contiguous()
        return self.add_bytes((ctypes.c_char * bytes_of(packed)).from_address(packed.data_ptr()))

    def add_inputs(self, inputs: list[Any], store: Callable[[torch.Tensor], dict[str, Any]]) -> list[int]:
        """`store` writes a tensor's values, and says where they are."""

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: Any) -> Any:
                if not isinstance(value, torch.Tensor):
                    return None
                strides = torch.empty_like(value).stride() if not value.is_contiguous() else value.stride()
                return {**describe(value), "strides": list(strides), **store(value)}

        pickled = io.BytesIO()
        Pickler(pickled).dump(inputs)
        return self.add_bytes(pickled.getvalue())


class Reader:
    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            self.memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)

    def raw(self, place: list[int]) -> torch.Tensor:
        if not place[1]:
            return torch.empty(0, dtype=torch.uint8)
        return torch.frombuffer(self.memory, dtype=torch.uint8, offset=place[0], count=place[1])

    def inputs(self, place: list[int], load: Callable[[dict[str, Any]], torch.Tensor]) -> list[Any]:
        class Unpickler(pickle.Unpickler):
            def persistent_load(self, record: Any) -> torch.Tensor:
                return load(record)

        return list(Unpickler(io.BytesIO(self.memory[place[0] : sum(place)])).load())
