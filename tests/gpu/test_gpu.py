"""checks.py, on the GPU if there is one, and otherwise on the simulator."""

import shutil

import pytest
from gpu import checks

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")]


@pytest.mark.parametrize("name", checks.CHECKS)
def test_gpu(toprope, cache, name):
    if not checks.HAS_GPU:
        toprope.env.update(checks.build_simulator(cache.parent / "simulator"))
    checks.CHECKS[name](toprope)
