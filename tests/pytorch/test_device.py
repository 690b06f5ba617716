"""PyTorch's npu device and the stand-in for torch_npu, through the programs in on_device/."""

import importlib.metadata
import importlib.util
import sys

import pytest
from harness import ROOT

pytestmark = pytest.mark.pytorch
PROGRAMS = ROOT / "tests/pytorch/on_device"
PYTEST = [sys.executable, "-m", "pytest", "-q", "-c", "/dev/null", "-p", "no:cacheprovider"]


def python(toprope, code, *options, **settings):
    return toprope("exec", *options, "--", sys.executable, "-c", code, **settings)


@pytest.mark.parametrize("checks", ["--check", "--no-check"])
def test_everyday_pytorch(toprope, checks):
    done = toprope("exec", checks, "--", *PYTEST, PROGRAMS / "everyday.py", report=True)
    assert " passed" in done.stdout and "skipped" not in done.stdout


@pytest.mark.parametrize(("checks", "spoil"), [("--check", "nothing"), ("--no-check", "launches")])
def test_with_checks_or_in_a_control_run_empty_memory_holds_no_earlier_answer(toprope, checks, spoil):
    code = f"""
import os
os.environ["TOPROPE_SPOIL"] = "{spoil}"
import torch, torch_npu
torch.zeros(100, device="npu")
print(torch.empty(100, device="npu").abs().min().item())
"""
    assert float(python(toprope, code, checks).stdout) > 1e30


def test_pytorchs_operators_give_what_they_give_on_the_cpu(toprope):
    said = toprope("exec", "--check", "--", sys.executable, PROGRAMS / "operator_samples.py", status=None)
    same, _, tried = said.stdout.split()[-3:]
    assert int(same) >= 0.98 * int(tried) > 500, said.stdout
    assert "error: " not in said.stderr


def test_the_stand_in_is_only_in_toprope_s_environment(toprope):
    assert importlib.util.find_spec("torch_npu") is None
    assert (
        "Ascend310P3"
        in python(toprope, "import torch_npu as t; print(t.npu.get_device_name())", "--soc", "310P3").stdout
    )


@pytest.mark.parametrize(
    "use", ["torch.npu.set_device(0)", "torch.ones(1).npu()", "torch.nn.Linear(1, 1).npu()"]
)
def test_the_device_is_loaded_by_its_first_use(toprope, use):
    code = f"""
import sys, torch
assert "torch_npu" not in sys.modules
{use}
print(torch.ones(1).to("npu").device)
"""
    assert python(toprope, code).stdout == "npu:0\n"


def test_a_backward_pass_on_the_cpu_does_not_shut_the_device_out(toprope):
    code = """
import torch
x = torch.ones(1, requires_grad=True)
(2 * x).sum().backward()
(3 * x.npu()).sum().backward()
print(x.grad.item())
"""
    assert python(toprope, code).stdout == "5.0\n"


def test_a_script_may_end_while_the_thread_of_autograd_waits_for_the_interpreter(toprope):
    """That thread runs only when this one sleeps: first with the interpreter's lock, then during its end."""
    code = """
import ctypes, os, sys, time, torch, torch_npu
class Lingers:
    def __del__(self, sleep=time.sleep): sleep(0.1)
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
x = torch.ones(1, device="npu", requires_grad=True)
x.register_hook(lambda _: os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0)))
sys.last_value = Lingers()
sys.setswitchinterval(10)
(2 * x).sum().backward()
ctypes.PyDLL(None).usleep(50000)
"""
    assert "terminate" not in python(toprope, code).output


def test_an_installed_torch_npu_is_left_alone(toprope):
    site = toprope.folder / "site"
    (site / "torch_npu-2.9.dist-info").mkdir(parents=True)
    (site / "torch_npu-2.9.dist-info/METADATA").write_text("Name: torch_npu\nVersion: 2.9\n")
    (site / "torch_npu-2.9.dist-info/entry_points.txt").write_text(
        "[torch.backends]\ntorch_npu = torch_npu:_autoload\n"
    )
    (site / "torch_npu.py").write_text("raise SystemExit('the real one')")
    for imports in "torch, torch_npu", "torch_npu, torch":
        code = f"import {imports}; print(torch.ones(1).npu().device)"
        assert python(toprope, code, env={"PYTHONPATH": str(site)}).stdout == "npu:0\n"


def test_transfer_to_npu(toprope):
    code = """
import torch
from torch_npu.contrib import transfer_to_npu
assert torch.cuda.is_available()
torch.cuda.set_device("cuda:0")
with torch.autocast("cuda"), torch.cuda.stream(torch.cuda.Stream()):
    y = torch.nn.Linear(2, 2).cuda()(torch.ones(2, device="cuda") + torch.ones(2).to(torch.device("cuda", 0)))
torch.cuda.synchronize()
print(y.device, y.dtype, y.is_cuda)
"""
    assert python(toprope, code, "--check").stdout == "npu:0 torch.float16 True\n"


def test_a_blocked_format_fails_by_name_unless_formats_are_off(toprope):
    cast = "torch_npu.npu_format_cast(torch.ones(16, 16).npu(), 29)"
    assert "FRACTAL_NZ" in python(toprope, f"import torch, torch_npu; {cast}", status=3).stderr
    python(toprope, f"import torch, torch_npu; torch.npu.config.allow_internal_format = False; {cast}")


def test_doctor_names_the_pytorch(toprope):
    checks = {check["name"]: check for check in toprope("doctor", report=True).report["checks"]}
    assert checks["pytorch"]["state"] == "ok"
    assert importlib.metadata.version("torch") in checks["pytorch"]["detail"]
