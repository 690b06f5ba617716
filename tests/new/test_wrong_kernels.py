"""Under default tolerances and ranges a right kernel passes, and three wrong ones fail.

TOPROPE_FORMULAS sets the number of random formulas, and TOPROPE_FIRST_SEED the first one's seed.
TOPROPE_OPERATORS=all takes matmul and every shipped elementwise operator.
"""

import os
import re

import pytest
from new.random_formulas import random_formula

FIRST_SEED = int(os.environ.get("TOPROPE_FIRST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("TOPROPE_FORMULAS", 2)))
SHIPPED = ["abs", "add", "asinh_v2", "matmul", "sigmoid", "silu", "sinh", "tanh"]
OPERATORS = SHIPPED if os.environ.get("TOPROPE_OPERATORS") == "all" else ["tanh"]

pytestmark = pytest.mark.slow


def judge(toprope, kernel, pattern, faults, *options):
    """Each fault replaces `pattern`. It must fail by its values, in every type, and not by a finding."""
    source = kernel.read_text()
    cases = toprope("test", "op", *options, report=True).report["cases"]
    types = {case["types"] for case in cases}
    for name, fault in faults.items():
        broken, count = re.subn(pattern, fault, source)
        assert count == 1, name
        kernel.write_text(broken)
        cases = toprope("test", "op", "--no-check", *options, status=1, report=True).report["cases"]
        assert {case["types"] for case in cases if case["bad_elements"]} == types, name


@pytest.mark.parametrize("seed", SEEDS)
def test_random_formulas(toprope, seed):
    dtype, size = ["float32", "float16", "bfloat16"][seed % 3], [1, 1e-4, 1e-2, 30][seed % 4]
    formula = re.sub(r"y = (.*)", rf"y = {size} * (\1)", random_formula(seed))
    toprope("new", "Op", "--formula", formula, "--attr", "alpha=0.625", "--dtype", dtype, "-o", "op")
    (toprope.folder / "op/test_cases.yaml").unlink()  # its long rows are not the generator's doing
    kernel = toprope.folder / "op/op_kernel/op.cpp"
    tiles = kernel.with_name("tiles.h")
    tiles.write_text(tiles.read_text().replace("protected:", ""))
    is_last = (
        "tiles.Streams() ? tiles.tile == tiles.blockTiles : tiles.block == tiles.endBlock && GetBlockIdx()"
    )
    faults = {
        "zeros": r"Duplicate(\1, 0.0f, tiles.count); \g<0>",
        "copy": r"tiles.Read(\1, xIn); \g<0>",
        "last tile": rf"if ({is_last}) Muls(\1, \1, 1.05f, tiles.count); \g<0>",
    }
    judge(toprope, kernel, r"tiles\.Write\(yOut, (\w+)\);", faults)


def over_rectangle(value, condition="true"):
    return (
        r"\g<0>"
        f" if ({condition})"
        " for (int64_t i = row; i < row + rowsLeft && i < row + cube.singleCoreM; i++)"
        " for (int64_t j = column; j < column + columnsLeft && j < column + cube.singleCoreN; j++) {"
        f" __gm__ float &own = ((__gm__ float *)c)[i * cube.N + j]; own = {value}; }}"
    )


@pytest.mark.parametrize("name", OPERATORS)
def test_shipped_operators(toprope, name):
    project = toprope.copy(f"ops/{name}", "op")
    spec = re.sub(r"(, |\n +)range: \[.*?\]", "", (project / "spec.yaml").read_text())
    assert "range" not in spec and "tolerance" not in spec
    (project / "spec.yaml").write_text(spec)
    [kernel] = project.glob("op_kernel/*.cpp")
    if name == "matmul":
        faults = {
            "zeros": over_rectangle("0"),
            "copy": over_rectangle("((__gm__ half *)a)[i * cube.Ka + j % cube.Ka]"),
            "last tile": over_rectangle(
                "own * 1.05f", "GetBlockIdx() > 0 && GetBlockIdx() + 1 == GetBlockNum()"
            ),
        }
        return judge(toprope, kernel, r"product\.End\(\);", faults)
    source = kernel.read_text().replace(
        "Compute(count);", "Compute(count, offset > 0 && offset + count == length);"
    )
    kernel.write_text(source.replace("Compute(uint32_t count)", "Compute(uint32_t count, bool isLast)"))
    faults = {
        "zeros": r"Duplicate(\1, T(0), count); \g<0>",
        "copy": r"Muls(\1, x, T(1), count); \g<0>",
        "last tile": r"if (isLast) Muls(\1, \1, T(1.05f), count); \g<0>",
    }
    result = "z" if name == "add" else "y"
    return judge(toprope, kernel, rf"{result}Queue\.EnQue\(({result})\);", faults)
