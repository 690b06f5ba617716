"""The binding that `toprope new --pytorch` writes, built and tested as its project says."""

import pytest

pytestmark = pytest.mark.pytorch


def test_a_formulas_binding_passes_its_own_test(toprope):
    formula = "p = x * g; s = max(abs(p)) / 127 + eps; y = int8(round(p / s)); scale = float32(s)"
    options = ["--dtype=float16,bfloat16", "--attr=eps=1e-6", "--shape=4,300", "--shape=g=300"]
    toprope("new", "Quant", "--formula", formula, *options, "--pytorch", "-o", "op")
    assert "3 passed" in toprope("run", "op/pytorch").stdout
