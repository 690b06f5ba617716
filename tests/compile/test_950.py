"""What the driver does for the 950's two programming models, and tells a kernel that is being ported."""

import sys
from pathlib import Path

import numpy as np
import pytest
from harness import edit


@pytest.mark.parametrize("options", [["--check"], ["--no-check", "--threads", 1], ["--no-check"]], ids=str)
def test_threads_branch_share_and_wait(toprope, options):
    toprope("cc", "--soc", "ascend950", Path(__file__).parent / "threads.asc", "-o", "threads")
    result = toprope("exec", "--soc", "ascend950", *options, "--", "./threads", report=True)
    assert "288 " * 6 in result.stdout
    assert result.report["findings"] == []


def test_threads_that_share_out_a_loop_do_what_each_would_alone(toprope):
    toprope("cc", "--soc", "ascend950", Path(__file__).parent / "last_loops.asc", "-o", "loops")
    for option in ("--check", "--no-check"):
        assert toprope("exec", "--soc", "ascend950", option, "--", "./loops").stdout == "of 26\n"


@pytest.mark.parametrize(
    ("statement", "rules"),
    [
        ("y[i] = x[ids[i]];", set()),
        ("y[i] = x[ids[i] + 4096];", {"global-bounds"}),
        ("y[i] = x[ids[i]], x[ids[i]] = i;", {"thread-race", "core-race"}),
    ],
)
def test_loads_from_inputs_are_still_judged(toprope, statement, rules):
    project = toprope.copy("bench/kernels")
    edit(project / "op_kernel/thread_gather.cpp", "y[i] = x[ids[i]];", statement)
    for name in ("x", "ids"):
        np.save(
            toprope.folder / f"{name}.npy", np.random.default_rng(1).integers(4096, size=(8, 512), dtype="i4")
        )
    arguments = ["--op", "ThreadGather", "--soc", "ascend950", "--check", "x=x.npy", "ids=ids.npy", "y=y.npy"]
    report = toprope("call", project, *arguments, status=int(bool(rules)), report=True).report
    assert {finding["rule"] for finding in report["findings"]} >= rules


def compiled(toprope, code, soc, status):
    (toprope.folder / "kernel.asc").write_text(f'#include "kernel_operator.h"\n{code}\n')
    return toprope("cc", "--soc", soc, "-c", "kernel.asc", status=status).output


def test_other_chips_have_neither_model(toprope):
    code = "__simt_vf__ void threads() {}\n__simd_vf__ void registers() {}"
    output = compiled(toprope, code, "ascend910b", 2)
    assert "only the 950 has SIMT" in output
    assert "only the 950 has the register-level API" in output


def test_a_missing_call_fails_by_name(toprope):
    code = "__simt_vf__ void threads() { AscendC::Simt::Unheard(1); }"
    assert "Toprope does not support Unheard" in compiled(toprope, code, "ascend950", 3)


def test_code_that_only_a_910b_gets_is_pointed_out(toprope):
    code = "__global__ __aicore__ void kernel() {\n#if __CCE_AICORE__ == 220\n#endif\n}"
    assert "kernel.asc:3:1: warning: this condition names the 910B" in compiled(toprope, code, "ascend950", 0)
    assert "warning" not in compiled(toprope, code, "ascend910b", 0)


def test_a_template_may_keep_its_traits_to_itself(toprope):
    code = """using namespace AscendC;
    template <typename T> __simd_vf__ void Floor() {
        static constexpr Reg::CastTrait down = {Reg::RegLayout::ZERO, {}, {}, RoundMode::CAST_FLOOR};
        Reg::RegTensor<float> from;
        Reg::RegTensor<int32_t> to;
        Reg::Cast<int32_t, float, down>(to, from, Reg::CreateMask<float>());
    }
    template <typename T> struct Sorter {
        static constexpr SortConfig falling = {SortType::RADIX_SORT, true};
        __aicore__ void Run(LocalTensor<float> t) { Sort<float, false, falling>(t, t, 8); }
    };
    __global__ __aicore__ void kernel() { asc_vf_call<Floor<char[TWO]>>(); Sorter<int>().Run({}); }"""
    assert compiled(toprope, code, "ascend950", 0) == ""


@pytest.mark.slow
def test_a_package_can_ask_the_driver_for_its_chip(toprope):
    program = (
        "import ctypes; info = ctypes.create_string_buffer(96);"
        "ctypes.CDLL('libdrvdsmi_host.so').dsmi_get_chip_info(0, info); print(info.raw[32:37])"
    )
    assert "950PR" in toprope("exec", "--soc", "ascend950", "--", sys.executable, "-c", program).stdout
