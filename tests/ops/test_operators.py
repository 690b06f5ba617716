"""The shipped operators are right on every chip that they register, and the checker is silent."""

import pytest
from harness import ROOT

OPERATORS = ["abs", "add", "asinh_v2", "sigmoid", "silu", "sinh", "tanh"]
OTHER_CHIPS = [(name, chip) for name in OPERATORS for chip in ("ascend910_93", "ascend950")]
OTHER_CHIPS += [(name, chip) for name in ("add", "sigmoid", "sinh") for chip in ("ascend310p", "ascend310b")]


def passed_cases(toprope, name, *options):
    report = toprope("test", ROOT / "ops" / name, "--no-auto-sync", *options, report=True).report
    assert report["findings"] == []
    assert {case["verdict"] for case in report["cases"]} == {"pass"}
    return [case["name"] for case in report["cases"]]


@pytest.mark.parametrize("name", OPERATORS)
def test_the_whole_spec_passes(toprope, name):
    cases = passed_cases(toprope, name)
    assert {"float16-1000003", "float32-1000003", "float16-63488-every-finite"} <= set(cases)


@pytest.mark.parametrize("name", OPERATORS)
def test_empty_shapes_pass(toprope, name):
    cases = passed_cases(toprope, name, "--shape", "0", "--shape", "3,0,5")
    assert {"float16-0", "float32-3x0x5"} <= set(cases)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "chip"), OTHER_CHIPS)
def test_the_whole_spec_passes_on_the_other_chips(toprope, name, chip):
    assert "float16-63488-every-finite" in passed_cases(
        toprope, name, "--soc", chip, "--dtype", "float16,float32"
    )


@pytest.mark.parametrize("name", ["add_rms_norm", "embedding", "flash_attention", "moe_gate"])
@pytest.mark.parametrize("chip", ["Ascend910B1", pytest.param("ascend910_93", marks=pytest.mark.slow)])
def test_the_operators_of_models_pass(toprope, name, chip):
    assert len(passed_cases(toprope, name, "--soc", chip)) >= 3


def test_asinh_in_registers_passes_in_nine_types(toprope):
    cases = passed_cases(toprope, "asinh_v2", "--soc", "ascend950")
    assert len({case.split("-")[0] for case in cases}) == 9


def test_scatter_add_passes(toprope):
    assert len(passed_cases(toprope, "scatter_add")) >= 8
