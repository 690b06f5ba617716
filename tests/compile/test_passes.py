"""The passes of one source, kinds of launch, and the checked build. CI runs these under g++ 14 too."""

import re

import pytest
from harness import ROOT, line_of, run

HERE = ROOT / "tests/compile"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_each_side_runs_its_own_text(toprope, level):
    toprope("cc", level, "-Wall", "-Werror", HERE / "passes.asc", "-o", "program")
    result = toprope("exec", "--check", "--", "./program", report=True)
    assert sorted(result.stdout.splitlines()) == [
        "0.88",
        "asinh vector 25",
        "both cube 7",
        "both vector 7",
        "constructed",
        "multiplies cube",
        "on_cube cube",
    ]
    assert [(launch["kernel"], launch["kind"]) for launch in result.report["launches"]] == [
        ("both", "mixed-1-1"),
        ("multiplies", "cube"),
        ("on_cube", "cube"),
        ("mixed", "mixed-1-2"),
        ("asinh", "vector"),
    ]


def test_a_kernel_in_another_file_keeps_its_own_kind(toprope):
    (toprope.folder / "kernels.cpp").write_text(
        '#include "kernel_operator.h"\nusing namespace AscendC;\n'
        "__global__ __aicore__ void either(int) {}\n"
        "__global__ __aicore__ void either(bool really) {\n"
        "    if (really)\n"
        "        Mmad(LocalTensor<float>(), LocalTensor<half>(), LocalTensor<half>(), MmadParams());\n}\n"
    )
    (toprope.folder / "main.cpp").write_text(
        '#include "acl/acl.h"\n__global__ void either(int);\n__global__ void either(bool);\n'
        "int main() {\n    aclInit(nullptr), aclrtSetDevice(0);\n"
        "    either<<<1, nullptr, nullptr>>>(1);\n    either<<<1, nullptr, nullptr>>>(false);\n"
        "    return aclrtSynchronizeStream(nullptr);\n}\n"
    )
    toprope("cc", "kernels.cpp", "main.cpp", "-o", "program")
    launches = toprope("exec", "--", "./program", report=True).report["launches"]
    assert [launch["kind"] for launch in launches] == ["vector", "cube"]


def test_two_files_may_each_have_a_class_of_one_name(toprope):
    for name in ("first", "second"):
        (toprope.folder / f"{name}.cpp").write_text(
            '#include "kernel_operator.h"\n'
            f'struct Kernel {{ __aicore__ Kernel() {{ printf("{name} "); }}\n'
            f'__aicore__ void Run() {{ printf("{name}\\n"); }} }};\n'
            f"__global__ __aicore__ void {name}() {{ Kernel().Run(); }}\n"
        )
    (toprope.folder / "main.cpp").write_text(
        '#include "acl/acl.h"\n__global__ void first();\n__global__ void second();\n'
        "int main() {\n    aclInit(nullptr), aclrtSetDevice(0);\n"
        "    first<<<1, nullptr, nullptr>>>();\n    second<<<1, nullptr, nullptr>>>();\n"
        "    return aclrtSynchronizeStream(nullptr);\n}\n"
    )
    toprope("cc", "-O0", "first.cpp", "second.cpp", "main.cpp", "-o", "program")
    assert run(toprope.folder / "program") == "first first\nsecond second\n"


def test_an_object_depends_on_the_headers_of_every_pass(toprope):
    for name in ("device.h", "host.h"):
        (toprope.folder / name).write_text(f"// {name}\n")
    (toprope.folder / "kernel.cpp").write_text(
        '#ifdef __CCE_AICORE__\n#include "device.h"\n#else\n#include "host.h"\nint on_host;\n#endif\n'
        "__global__ __aicore__ void kernel() {}\n"
    )
    toprope("cc", "-c", "kernel.cpp", "-MD", "-MF", "kernel.d")
    assert {"device.h", "host.h"} <= set((toprope.folder / "kernel.d").read_text().split())


def test_raw_pointers_are_checked_without_a_rebuild(toprope):
    source = HERE / "pointers.asc"
    toprope("cc", source, "-o", "program")
    assert run(toprope.folder / "program").strip() == "1 2 2"
    clean = toprope("exec", "--check", "--", "./program", report=True)
    assert (clean.stdout, clean.report["findings"]) == ("1 2 2\n", [])
    assert "pointers_checked" not in clean.report["launches"][0]
    for number, rule in re.findall(r"// (\d): (.*)", source.read_text()):
        findings = toprope("exec", "--check", "--", "./program", number, status=None, report=True).findings(
            rule
        )
        lines = {place["line"] for finding in findings for place in [finding, *finding["related"]]}
        assert line_of(source, f"// {number}:") in lines, number


def test_a_report_says_when_pointers_were_not_checked(toprope):
    toprope("cc", "-fsanitize=return", HERE / "pointers.asc", "-o", "program")
    report = toprope("exec", "--check", "--", "./program", report=True).report
    assert (report["launches"][0]["pointers_checked"], report["findings"]) == (False, [])


SUMMING = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__gm__ int32_t counters[8];
__global__ __aicore__ void sum(GM_ADDR y) {
    GlobalTensor<int32_t> global;
    global.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t *>(y));
    LocalTensor<int32_t> local(TPosition::VECCALC, 0, 8);
    int32_t total = 0;
    for (int32_t i = 1; i <= 100; i++) {
        global.SetValue(0, i);
        local.SetValue(0, i);
        total += %s;
    }
    printf("total %%d\\n", total);
}
int main() {
    void *y;
    aclInit(nullptr), aclrtSetDevice(0), aclrtMalloc(&y, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    sum<<<1, nullptr, nullptr>>>(static_cast<uint8_t *>(y));
    return aclrtSynchronizeDevice();
}
"""


@pytest.mark.parametrize(
    ("read", "hides"),
    [
        ("local.GetValue(0)", True),
        ("global.GetValue(0)", True),
        ("local(0)", False),
        ("global(0)", False),
        ("*reinterpret_cast<__gm__ int32_t *>(y)", False),
        ("*local.GetPhyAddr()", False),
        ("local.GetValue(0) + counters[i % 8]++ * 0", False),
    ],
)
def test_stores_are_hidden_from_the_optimiser_only_if_tensors_alone_can_see_them(toprope, read, hides):
    (toprope.folder / "sum.asc").write_text(SUMMING % read)
    toprope("cc", "-O2", "sum.asc", "-o", "sum")
    assert "total 5050" in run(toprope.folder / "sum")
    assert ("tr_kernel_hidden_element" in run("nm", toprope.folder / "sum")) == hides
