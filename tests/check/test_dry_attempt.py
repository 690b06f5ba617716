"""An operator that mostly moves data is checked with its stores left out, and that changes no result."""

import sys

import numpy as np
import pytest
from harness import BUILD, ROOT, edit, line_of, run

KERNEL = "op_kernel/abs_custom.cpp"
# What the last block does after its tiles, by the value of x[0]. Each: its code, y[-8:] as a multiple of
# |x[-8:]|, and the rule that it breaks.
DEEDS = {
    "nothing": ("", 1, None),
    "reads-back": ("DataCopy(t, out, 8); Fence(); Muls(t, t, 2.f, 8); Store();", 2, None),
    "gets-back": ("if (out.GetValue(0) == t.GetValue(0)) queue.AllocTensor<float>();", 1, "leak"),
    "points-back": ("if (*out.GetPhyAddr() == t.GetValue(0)) queue.AllocTensor<float>();", 1, "leak"),
    "adds": ("SetAtomicAdd<float>(); Store(); SetAtomicNone();", 2, None),
    "sets": ("for (int i = 0; i < 8; i++) out.SetValue(i, 3 * t.GetValue(i));", 3, None),
    "points": ("for (int i = 0; i < 8; i++) out.GetPhyAddr()[i] = 3 * t.GetValue(i);", 3, None),
    "waits-for-itself": ("while (out.GetValue(0) != t.GetValue(0)) {}", 1, None),
    "leaks": ("queue.AllocTensor<int>();", 1, "leak"),
    "races": ("DataCopy(out, t, 8); DataCopy(t, in, 8);", 1, "pipe-race"),
    "overlaps": ("DataCopy(out[8 - int64_t(tilingData.totalLength)], t, 8);", 1, "core-race"),
    "overruns": ("DataCopy(out[8], t, 8);", 1, "global-bounds"),
}
EPILOGUE = """
    if (GetBlockIdx() + 1 != GetBlockNum())
        return;
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer(reinterpret_cast<__gm__ float *>(x));
    const int deed = static_cast<int>(in.GetValue(0));
    in = in[tilingData.totalLength - 8];
    out.SetGlobalBuffer(reinterpret_cast<__gm__ float *>(y) + tilingData.totalLength - 8);
    TQue<TPosition::VECIN, 1> queue;
    TBuf<> buffer;
    pipe.InitBuffer(queue, 1, 32);
    pipe.InitBuffer(buffer, 32);
    const LocalTensor<float> t = buffer.Get<float>();
    DataCopy(t, in, 8);
    Fence();
    Abs(t, t, 8);
    Fence();
"""


@pytest.fixture
def project(toprope):
    folder = toprope.copy("ops/abs")
    deeds = "".join(f"if (deed == {n}) {{ {code} }}\n" for n, (code, _, _) in enumerate(DEEDS.values()))
    macros = "#define Fence PipeBarrier<PIPE_ALL>\n#define Store() Fence(), DataCopy(out, t, 8), Fence()\n"
    edit(folder / KERNEL, "tilingData).Process();\n", f"tilingData).Process();\n{macros}{EPILOGUE}{deeds}")
    return folder


@pytest.mark.parametrize("deed", DEEDS)
def test_findings_and_values_are_those_of_one_checker(toprope, project, deed):
    code, factor, rule = DEEDS[deed]
    x = np.random.default_rng(0).uniform(-9, -1, 1 << 20).astype(np.float32)
    x[0] = list(DEEDS).index(deed)
    np.save(toprope.folder / "x.npy", x)

    def call(*options):
        (toprope.folder / "y.npy").unlink(missing_ok=True)
        result = toprope("call", project, "x=x.npy", "y=y.npy", "--check", *options, status=None, report=True)
        if not rule:
            np.testing.assert_array_equal(
                np.load(toprope.folder / "y.npy"), np.concatenate([np.abs(x[:-8]), -factor * x[-8:]])
            )
        return result.report["findings"]

    findings = call("--profile", "--threads", 1)  # a profile needs every event
    assert call("--threads", 1) == call("--threads", 3) == findings
    found = {(each["rule"], each["line"]) for each in findings}
    assert (rule, line_of(project / KERNEL, code)) in found if rule else not found


GROWTH = """
import numpy as np, sys, toprope
def kibibytes(field):
    return int(open("/proc/self/status").read().split(field + ":")[1].split()[0])
op = toprope.load(sys.argv[1], check=True)
x, y = (np.arange(1 << 24, dtype=np.float32) for _ in range(2))
op(x[:8], out=y[:8])
open("/proc/self/clear_refs", "w").write("5")
before = kibibytes("VmRSS")
op(x, out=y)
print(kibibytes("VmHWM") - before)
"""


def test_no_copy_of_the_output_is_kept(toprope):
    env = {**toprope.env, "PYTHONPATH": str(BUILD / "python")}
    assert (
        int(run(sys.executable, "-c", GROWTH, ROOT / "ops/abs", env=env)) < 32 << 10
    )  # the output has 64 MiB
