"""Imports PyTorch once, and does each job of `toprope judge` in a fresh fork: see tools/judge/interpreter.h.

This process runs neither a task nor a candidate, so no job sees what another has changed.
"""

import ctypes
import gc
import json
import os
import signal
import sys
import sysconfig
from typing import Any, NoReturn

import reference
import shapes
import torch
import torch_npu  # noqa: F401
import trials

JOBS = {"plan": shapes.plan, "sheet": reference.make_sheet, "trials": trials.run}
PR_SET_PDEATHSIG = 1


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def work(request: dict[str, Any]) -> NoReturn:
    try:
        die_with_parent()
        os.setsid()
        os.chdir(request["folder"])
        torch.set_num_threads(request["threads"])
        with torch.no_grad():
            JOBS[request["job"]](request)
    except BaseException as error:
        with open(os.path.join(request["folder"], "complaint"), "w", errors="replace") as complaint:
            complaint.write(f"{type(error).__name__}: {error}")
        os._exit(1)
    os._exit(0)


def serve(channel: int) -> None:
    def say(**answer: Any) -> None:
        os.write(channel, json.dumps(answer).encode() + b"\n")

    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    say(
        torch=os.path.dirname(os.path.realpath(torch.__file__)),
        version=torch.__version__,
        include=sysconfig.get_path("include"),
        abi=int(torch.compiled_with_cxx11_abi()),
    )
    with open(channel, "rb", closefd=False) as requests:
        for request in map(json.loads, requests):
            if request["job"] == "plan":
                shapes.warm_up()
            gc.freeze()  # or a fork would copy every page that the collector looks at
            child = os.fork()
            if child == 0:
                os.close(channel)
                work(request)
            say(id=child)
            say(status=os.waitpid(child, 0)[1])


if __name__ == "__main__":
    die_with_parent()
    serve(int(sys.argv[1]))
    os._exit(0)
