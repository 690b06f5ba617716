"""Builds and loads the back end in csrc/, and calls it and acl."""

import atexit
import contextlib
import ctypes
import os
import subprocess
import sys
import time
from ctypes import c_bool, c_char_p, c_int, c_void_p
from pathlib import Path
from typing import Any

import torch

from . import _script_lines

_PACKAGE = Path(__file__).parent
_TORCH = Path(torch.__file__).resolve().parent
_OLDEST = (2, 4)


def _flags() -> list[str]:
    return [
        "-std=c++20",
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
        *("-isystem", f"{_TORCH}/include", "-isystem", f"{_TORCH}/include/torch/csrc/api/include"),
        *(f"-L{_TORCH}/lib", "-ltorch_cpu", "-lc10"),
    ]


def _show_progress(seconds: int) -> None:
    """On the terminal itself, since pytest hides standard error. Without one it is said once."""
    line = f"toprope: building the npu device for PyTorch {torch.__version__}, which is then cached"
    try:
        with open("/dev/tty", "w") as terminal:
            terminal.write(f"{line}: {seconds} s\r" if seconds else "\x1b[K")
    except OSError:
        if seconds == 2:
            print(line, file=sys.stderr, flush=True)


def _build() -> str:
    if tuple(map(int, torch.__version__.split(".")[:2])) < _OLDEST:
        raise ImportError(f"Toprope does not support PyTorch {torch.__version__}; npu needs 2.4 or later")
    command = [f"{_PACKAGE}/lib/../bin/pytorch_backend", *_flags()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as builder:
        start, is_slow = time.monotonic(), False
        while builder.returncode is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                path, complaint = builder.communicate(timeout=1 if is_slow else 2)
                break
            _show_progress(int(time.monotonic() - start) if is_slow else 2)
            is_slow = True
    if is_slow:
        _show_progress(0)
    if builder.returncode:
        raise ImportError(complaint.decode(errors="replace"))
    return os.fsdecode(path.rstrip(b"\n"))


# Global, since bindings call acl and PyTorch's Python library without linking either.
ctypes.CDLL(str(_TORCH / "lib/libtorch_python.so"), ctypes.RTLD_GLOBAL)
library = ctypes.CDLL(_build(), ctypes.RTLD_GLOBAL)

for _name, _result, _parameters in (
    ("aclGetRecentErrMsg", c_char_p, []),
    ("aclrtGetSocName", c_char_p, []),
    ("toprope_npu_choose_stream", c_void_p, [c_int, c_void_p]),
    ("toprope_npu_default_stream", c_void_p, []),
    ("toprope_npu_adopt_generator", None, [c_void_p]),
    ("toprope_npu_prepare_to_exit", None, []),
    ("toprope_npu_usage", None, [c_bool, c_void_p]),
    ("tr_frontend_refuse", c_char_p, [c_char_p]),
    ("tr_frontend_admit_built_in", c_bool, [c_char_p]),
    ("tr_frontend_take_errors", c_void_p, []),
    ("free", None, [c_void_p]),
):
    getattr(library, _name).restype, getattr(library, _name).argtypes = _result, _parameters


def call(function: str, *arguments: Any) -> None:
    """Calls a function that gives an aclError, and raises for a failure."""
    if code := getattr(library, function)(*arguments):
        reason = (library.aclGetRecentErrMsg() or b"").decode(errors="replace")
        raise RuntimeError(f"{function} failed with error {code}: {reason}")


def start() -> None:
    call("toprope_npu_start", _script_lines.locate)
    atexit.register(_prepare_to_exit)


def _prepare_to_exit() -> None:
    library.toprope_npu_prepare_to_exit()
    # PyTorch would wait 10 seconds for a thread that the end of the interpreter has stopped.
    os.environ.setdefault("TORCH_AUTOGRAD_SHUTDOWN_WAIT_LIMIT", "0")


def take_errors() -> str:
    """Waits for the device, and gives the faults and error findings since the last call, as text."""
    fault = ""
    try:
        call("aclrtSynchronizeDevice")
    except RuntimeError as error:
        fault = str(error)
    text = library.tr_frontend_take_errors()
    findings = ctypes.string_at(text).decode(errors="replace") if text else ""
    library.free(text)
    return findings or fault
