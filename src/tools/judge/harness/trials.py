"""Runs a candidate's model on a sheet's inputs. It leaves the results in files, and judges nothing."""

import contextlib
import faulthandler
import importlib.machinery
import importlib.util
import inspect
import json
import os
import resource
import sys
import traceback
from ctypes import c_char_p, c_double, c_int, c_uint64, c_void_p
from typing import Any

import large
import sheets
import torch
import torch_npu
from task import SEED, Task, bytes_of, results_in, tensors_in, with_tensors
from torch_npu._backend import library

MODULE = "custom_ops_lib"
MOST_WEIGHT_BYTES = 512 << 20
MOST_COMPUTED_BYTES = 64 << 20
MOST_FILE_BYTES = 4 << 30

library.tr_harness_begin.argtypes = [c_char_p, c_int, c_double]
library.tr_harness_note.argtypes = [c_char_p, c_void_p, c_uint64, c_char_p]

# Taken before a candidate can replace them.
_dumps, _synchronize, _base = json.dumps, torch.npu.synchronize, torch._C.TensorBase


class OperatorModel:
    """Stands for the model of a project that has none: it calls the operator once.

    Tensors go by position, the model's parameters after the inputs. An attribute takes the task's value of
    its name, or else the next value that is no tensor.
    """

    def __init__(self, task: Task, signature: list[dict[str, Any]], module: Any) -> None:
        self.reference, self.signature, self.call = task.model().to("npu"), signature, module.call
        self.named = dict(
            zip(inspect.signature(type(self.reference)).parameters, task.init_inputs, strict=False)
        )
        self.outputs: list[dict[str, Any]] = []

    def __call__(self, *inputs: Any) -> Any:
        named = (
            dict(zip(inspect.signature(self.reference.forward).parameters, inputs, strict=False)) | self.named
        )
        wanted = {each["name"] for each in self.signature}
        tensors = iter([*tensors_in(inputs), *self.reference.parameters()])
        spare = iter(value for name, value in named.items() if name not in wanted and not tensors_in(value))
        results = [
            torch.empty(each["shape"], dtype=getattr(torch, each["dtype"]), device="npu")
            for each in self.outputs
        ]
        outputs, arguments = iter(results), []
        for each in self.signature:
            if each["role"] != "attribute":
                arguments.append(next(tensors if each["role"] == "input" else outputs, None))
            elif each["name"] in named or hasattr(self.reference, each["name"]):
                arguments.append(named.get(each["name"], getattr(self.reference, each["name"], None)))
            else:
                arguments.append(next(spare, each.get("default")))
        self.call(*arguments)
        return results


class Run:
    def __init__(self, request: dict[str, Any]) -> None:
        self.request, self.folder = request, request["folder"]
        self.reader = sheets.Reader(request["inputs"])
        self.account: dict[str, Any] = {"trials": []}
        self.given: list[torch.Tensor] = []

    def tell(self, **news: Any) -> None:
        self.account.update(news)
        with open(f"{self.folder}/account.json", "w") as file:
            file.write(_dumps(self.account))

    def skipping(self, limit: int) -> Any:
        return large.Skipping(limit) if self.request["is_sampled"] else contextlib.nullcontext()

    def make_model(self) -> Any:
        with self.skipping(MOST_WEIGHT_BYTES):
            task = Task(self.request["task"], self.request["sizes"])
            loader = importlib.machinery.ExtensionFileLoader(MODULE, self.request["binding"])
            module = importlib.util.module_from_spec(
                importlib.machinery.ModuleSpec(MODULE, loader, origin=loader.path)
            )
            loader.exec_module(module)
            sys.modules[MODULE] = module
            if self.request["signature"]:
                return OperatorModel(task, self.request["signature"], module)
            # As in the card's harness, the model sees the task's names.
            names = {**task.names, "torch_npu": torch_npu, MODULE: module, "sys": sys}
            with open(self.request["model"], "rb") as source:
                exec(compile(source.read(), self.request["model"], "exec"), names)
            if "ModelNew" not in names:
                raise NameError("the model must define the class ModelNew")
            init_inputs = with_tensors(task.init_inputs, lambda each: each.to("npu"))
            torch.manual_seed(SEED)
            return names["ModelNew"](*init_inputs).to("npu")

    def load(self, place: list[int]) -> list[Any]:
        """Into the last trial's tensors, so that their addresses do not show that the values are new."""
        earlier, self.given = iter(self.given), []

        def load_tensor(record: dict[str, Any]) -> torch.Tensor:
            dtype, shape = getattr(torch, record["dtype"]), record["shape"]
            tensor = next(earlier, None)
            if tensor is None or list(tensor.shape) != shape or list(tensor.stride()) != record["strides"]:
                tensor = torch.empty_strided(shape, record["strides"], dtype=dtype, device="npu")
            if "whole" in record:
                tensor.copy_(self.reader.raw(record["whole"]).view(dtype).view(shape))
            else:
                large.repeat(tensor, self.reader.raw(record["pattern"]))
            if "head" in record:
                head, tail = (self.reader.raw(record[end]).view(dtype) for end in ("head", "tail"))
                tensor.view(-1)[: len(head)].copy_(head)
                tensor.view(-1)[-len(tail) :].copy_(tail)
            self.given.append(tensor)
            return tensor

        return self.reader.inputs(place, load_tensor)

    def save(self, result: torch.Tensor, ends: list[int] | None, path: str) -> dict[str, Any]:
        if type(result) not in (torch.Tensor, torch.nn.Parameter):
            raise TypeError(f"the model returns a {type(result).__name__}, which is no plain tensor")
        record = sheets.describe(result)
        if ends and not _base.is_contiguous(result):
            return record
        packed = _base.contiguous(result)
        first, size, count = _base.data_ptr(packed), packed.element_size(), packed.numel()
        head, tail = (min(each, count) for each in ends) if ends else (count, 0)
        for start, length in (0, head), (count - tail, tail):
            if length or not start:
                library.tr_harness_note(b"result", first + start * size, length * size, os.fsencode(path))
        return {**record, "elements": head + tail}

    def try_once(self, model: Any, number: int, trial: dict[str, Any]) -> None:
        inputs = self.load(trial["inputs"])
        if isinstance(model, OperatorModel):
            model.outputs = trial["outputs"]
        library.tr_harness_keep_ledger(os.fsencode(f"{self.folder}/ledger.{number}"))
        places = [(_base.data_ptr(each), bytes_of(each)) for each in self.given]
        for address, size in places:
            library.tr_harness_note(b"given", address, size, None)
        with self.skipping(MOST_COMPUTED_BYTES) as mode:
            returned = model(*inputs)
        _synchronize()
        for address, size in places:
            library.tr_harness_note(b"kept", address, size, None)
        ends = [each.get("ends") for each in trial["outputs"]]
        fallback = [0, 1] if self.request["is_outline"] else None
        outputs = [
            self.save(
                each, ends[place] if place < len(ends) else fallback, f"{self.folder}/result.{number}.{place}"
            )
            for place, each in enumerate(results_in(returned))
        ]
        library.tr_harness_keep_ledger(os.fsencode(os.devnull))
        self.tell(trials=[*self.account["trials"], outputs], has_skipped=bool(mode and mode.has_skipped))

    def tell_error(self, error: BaseException) -> None:
        lines = [
            each.lineno
            for each in traceback.extract_tb(error.__traceback__)
            if each.filename == self.request["model"]
        ]
        is_syntax = isinstance(error, SyntaxError) and error.filename == self.request["model"]
        if isinstance(error, SyntaxError) and is_syntax:
            lines.append(error.lineno)
        message = (
            f"{type(error).__name__}: {error}"[:2000].encode(errors="replace").decode().replace("\0", "")
        )
        self.tell(error={"message": message, "line": lines[-1] if lines else 0, "is_syntax": is_syntax})


def run(request: dict[str, Any]) -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (MOST_FILE_BYTES, MOST_FILE_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.environ["ASCEND_CUSTOM_OPP_PATH"] = request["vendor"]
    sys.path[0] = os.path.dirname(request["model"])
    library.tr_harness_begin(os.fsencode(request["reports"]), request["manner"], request["seconds"])
    library.tr_harness_keep_ledger(os.fsencode(os.devnull))
    self = Run(request)
    with open("stack", "w") as stack:
        faulthandler.dump_traceback_later(request["seconds"], file=stack)
        try:
            model = self.make_model()
            for number, trial in enumerate(request["trials"]):
                self.try_once(model, number, trial)
            self.tell(is_finished=True)
        except large.TooLarge:
            self.tell(is_too_large=True)
        except BaseException as error:
            self.tell_error(error)
    library.tr_harness_end()
