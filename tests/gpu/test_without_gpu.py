"""What --device cuda does on a machine that has no GPU."""

import shutil

import pytest
from harness import ROOT

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
EXAMPLE = ROOT / "examples/single_file"


def test_no_gpu_is_an_error_and_never_a_run_on_the_cpu(toprope):
    result = toprope("test", ROOT / "ops/abs", "--device", "cuda", status=3, env=NO_GPU, report=True)
    assert "needs an NVIDIA GPU" in result.output
    assert not any(case["verdict"] == "pass" and case.get("launches") for case in result.report["cases"])
    for command in (["exec", "--device", "cuda", "true"], ["run", EXAMPLE, "--device", "cuda"]):
        assert "needs an NVIDIA GPU" in toprope(*command, status=3, env=NO_GPU).output


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_a_program_for_the_gpu_builds_and_then_refuses_to_run(toprope):
    toprope("cc", "--device", "cuda", EXAMPLE / "scale.asc", "-o", "scale", env=NO_GPU)
    result = toprope("exec", "./scale", status=None, env=NO_GPU, report=True)
    assert result.status and "needs an NVIDIA GPU" in result.output and not result.report["launches"]
