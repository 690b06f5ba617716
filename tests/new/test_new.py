"""`toprope new`. Set TOPROPE_FORMULAS=200 for the long run of random formulas."""

import os
import re

import pytest
from harness import edit
from new.mixed_formulas import mixed_operator
from new.random_formulas import random_formula

SLOW = pytest.mark.slow
RMS_NORM = ["--attr", "eps=1e-6", "--shape", "8,2048", "--shape", "gamma=2048"]


def passes(toprope, name, formula, *options, soc=()):
    toprope("new", name, "--formula", formula, *options, *soc, "-o", "op")
    result = toprope("test", "op", *soc, report=True)
    assert result.report["findings"] == []
    return result


def test_a_formula_becomes_a_complete_project(toprope):
    result = toprope(
        "new", "leaky", "--formula", "where(x > 0, x, a * x)", "--attr", "a=0.1", "-o", "a b/op/", report=True
    )
    project, folder = result.report["project"], toprope.folder / "a b/op"
    assert (project["op"], project["inputs"], project["outputs"], project["attrs"]) == (
        "Leaky",
        ["x"],
        ["y"],
        ["a"],
    )
    assert sorted(project["files"]) == sorted(
        str(p.relative_to(folder)) for p in folder.rglob("*") if p.is_file()
    )
    assert {"spec.yaml", "reference.py", "test_cases.yaml", "DESIGN.md", "op_kernel/leaky.cpp"} < set(
        project["files"]
    )
    assert os.access(folder / "run.sh", os.X_OK)
    assert [path.name for path in folder.parent.iterdir()] == ["op"]


def test_rms_norm_takes_one_row_of_weights(toprope):
    result = passes(
        toprope, "RmsNorm", "y = x * rsqrt(mean(x * x) + eps) * gamma", *RMS_NORM, "--dtype", "float16"
    )
    assert any("8x2048_2048" in case["name"] for case in result.report["cases"])


@SLOW
@pytest.mark.parametrize(
    "name, formula, soc",
    [
        ("Gelu", "y = 0.5 * x * (1 + erf(x / sqrt(2)))", "910B"),
        ("Mish", "y = x * tanh(softplus(x))", "310B"),
        ("Softmax", "e = exp(x - max(x)); y = e / sum(e)", "310P"),
        ("Tanh", "y = where(x < 0, tanh(x), max(x, 1))", "910A"),
    ],
)
def test_known_operators_on_each_kind_of_chip(toprope, name, formula, soc):
    passes(toprope, name, formula, "--dtype", "float16", soc=["--soc", soc])


@SLOW
def test_a_spec_gives_several_outputs_and_inputs_of_each_shape(toprope):
    (toprope.folder / "wish.yaml").write_text(
        "op: Mixed\nformula: |\n  c = x * row + one  # scaled\n"
        "  total = sum(c * c)\n  y = c / sqrt(total + 1) + bias\n"
        "inputs:\n  - {name: x, dtypes: [bfloat16], shape: [M, N]}\n  - {name: row, shape: [M, 1]}\n"
        "  - {name: one, shape: [1]}\n  - {name: bias, shape: [N]}\n"
        "outputs: [{name: y}, {name: total, shape: [M]}]\nshapes: [{M: 70, N: 9001}]\n"
    )
    toprope("new", "--spec", "wish.yaml", "-o", "op")
    assert toprope("test", "op", report=True).report["findings"] == []


@SLOW
@pytest.mark.parametrize("seed", range(int(os.environ.get("TOPROPE_FORMULAS", 3))))
def test_random_formulas(toprope, seed):
    dtype = ["float32", "float16"][seed % 3 == 2]
    passes(toprope, "Random", random_formula(seed), "--attr", "alpha=0.625", "--dtype", dtype)


@SLOW
@pytest.mark.parametrize("seed", range(int(os.environ.get("TOPROPE_FORMULAS", 4))))
def test_random_types_shapes_and_axes(toprope, seed):
    """Generated shapes take several times as long, so only every tenth operator gets those too."""
    formula, options, shapes = mixed_operator(seed)
    toprope("new", "Mixed", "--formula", formula, *options, *shapes, "-o", "op")
    if seed % 10 != 9:
        edit(toprope.folder / "op/spec.yaml", "dynamic_shape: true", "dynamic_shape: false")
    assert toprope("test", "op", report=True).report["findings"] == [], (formula, options, shapes)


def written_spec(toprope, *options):
    toprope("new", "Op", *options, "-o", "op")
    return (toprope.folder / "op/spec.yaml").read_text()


@pytest.mark.parametrize(
    ("shapes", "patterns"),
    [
        (["4,128,64", "z=4,1,64"], ["[B, M, N]", "[B, 1, N]"]),
        (["x=7,1", "z=9"], ["[M, 1]", "[N]"]),
        (["x=1", "z=3,5"], ["[..., N]", "[1]"]),
        (["2,3,4", "z=3,1"], ["[..., M, N]", "[M, 1]"]),
        (["4,8", "z=8", "4,8", "z=4,1"], []),
    ],
)
def test_shapes_become_patterns_where_some_describe_them_all(toprope, shapes, patterns):
    spec = written_spec(toprope, "--formula", "y = x + z", *(f"--shape={shape}" for shape in shapes))
    assert re.findall(r"shape: (\[.*\])}", spec) == patterns
    assert ("dynamic_shape: true" in spec) == bool(patterns)


@pytest.mark.parametrize(
    ("formula", "dtypes", "result"),
    [
        ("x > z", ["float16"], "bool"),
        ("x * (z > 0)", ["float16", "z=int8"], "float16"),
        ("x + z", ["int8", "z=int16"], "int16"),
        ("x + z", ["uint16", "z=int8"], "int32"),
        ("x + z", ["uint32", "z=int32"], "int64"),
        ("sum(x) % 4294967296", ["int64"], "int64"),
        ("x / z", ["int32"], "float32"),
        ("sum(x * z)", ["int8"], "int32"),
        ("uint8(x * z)", ["float16,float32"], "uint8"),
        ("x * z", ["float16", "y=float32"], "float32"),
    ],
)
def test_an_outputs_type_follows_from_the_formula(toprope, formula, dtypes, result):
    spec = written_spec(toprope, "--formula", formula, *(f"--dtype={dtype}" for dtype in dtypes))
    assert f"{{name: y, dtypes: [{result}]}}" in spec


def fixed(toprope, formula, *options):
    """Tests just the shapes that are given, against the formula too."""
    toprope("new", "Op", "--formula", formula, *options, "-o", "op")
    edit(toprope.folder / "op/spec.yaml", "dynamic_shape: ", "# ")
    (toprope.folder / "op/test_cases.yaml").unlink()
    for reference in [[], ["--formula", formula]]:
        assert toprope("test", "op", *reference, report=True).report["findings"] == []


def test_axes_that_meet_at_some_rank_count_once(toprope):
    fixed(toprope, "y = x - sum(x)", "--dtype=float32", "--axes=0,-2", "--shape=3,4,5", "--shape=4,5")


def test_integers_of_any_size_divide_and_compare_exactly(toprope):
    formula = "q = x // z; r = x % z; t = where(x <= z, x, z); y = int32(x / z)"
    fixed(
        toprope,
        formula,
        "--dtype=int32",
        "--shape=40,300",
        "--shape=z=300",
        "--range=x=-2147483647,2147483647",
    )


@SLOW
@pytest.mark.parametrize(
    ("soc", "axes"),
    [
        ("910B", "-1"),
        ("910B", "1"),
        ("910B", "0,2"),
        ("310P", "1"),
        ("310B", "-1"),
        ("910A", "0,2"),
        ("950", "1"),
    ],
)
def test_broadcasts_and_reductions_on_each_kind_of_chip(toprope, soc, axes):
    formula = "s = where(keep, x, z); y = s - max(s); total = sum(x) + sum(z); low = min(z)"
    shapes = [(3, 70, 45), (130, 2, 7), (2, 3, 9001), (2, 300, 130)]
    options = [
        f"--shape={name}={shape}"
        for b, m, n in shapes
        for name, shape in [("x", [b, m, n]), ("z", [m, 1]), ("keep", [b, 1, n])]
    ]
    fixed(
        toprope, formula, "--dtype=float16", "--dtype=keep=bool", f"--axes={axes}", f"--soc={soc}", *options
    )


@SLOW
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        (
            "y = relu(x @ w.T + bias)",
            ["--shape=3,50,70", "--shape=w=33,70", "--shape=bias=33", "--dtype=bfloat16"],
        ),
        (
            "e = exp(x @ w - max(x @ w)); y = e / sum(e)",
            ["--shape=300,8", "--shape=w=8,600", "--dtype=float32"],
        ),
        ("y = (x @ w) * scale", ["--dtype=int8", "--dtype=scale=float32", "--soc=950"]),
        ("y = max(x, 2) - min(x) + 1", ["--dtype=int16,float16,bool", "--shape=9,700"]),
        ("y = float16(x * 3) + int8(x * 100) + bool(x)", ["--dtype=float32", "--shape=700", "--range=-2,2"]),
    ],
)
def test_products_and_casts(toprope, formula, options):
    fixed(toprope, formula, *options)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("q = x // z; r = x % z; y = where(x < z, x - max(z), sum(x % 5000000000))", ["--dtype=int64"]),
        pytest.param(
            "y = x * z + min(x, 7); f = x / 4", ["--dtype=uint16,uint32,int32", "--axes=0"], marks=SLOW
        ),
        pytest.param("y = int64(x * 1024) * z; low = int8(y)", ["--dtype=z=int8", "--soc=950"], marks=SLOW),
        pytest.param(
            "y = x - min(x) + uint16(z)", ["--dtype=uint16", "--dtype=z=int8", "--soc=310P"], marks=SLOW
        ),
    ],
)
def test_wide_and_unsigned_integers(toprope, formula, options):
    shapes = ["--shape=3,70,45", "--shape=z=70,1", "--shape=2,2,9001", "--shape=z=2,1"]
    fixed(toprope, formula, *options, *shapes)


@SLOW
def test_a_uint64_keeps_its_order_above_the_sign_bit(toprope):
    formula = "y = max(x, z); q = x // z; top = max(x); less = x < z; f = float32(where(x > z, z, x))"
    toprope("new", "Op", "--formula", formula, "--dtype=uint64", "-o", "op")
    toprope("test", "op", "--formula", formula, "--range=0,1.8e19", "--shape=9,300")


MODEL_OPERATORS = {
    "LayerNorm": [
        "c = x - mean(x); y = c * rsqrt(mean(c * c) + eps) * gamma + beta",
        "--attr=eps=1e-5",
        "--shape=8,2048",
        "--shape=gamma=2048",
        "--shape=beta=2048",
    ],
    "SwiGlu": ["y = silu(gate) * up"],
    "MaskedSoftmax": [
        "s = where(mask, x, -inf); e = exp(s - max(s)); y = e / sum(e)",
        "--axes=1",
        "--dtype=mask=bool",
        "--shape=4,64,100",
        "--shape=mask=4,64,1",
    ],
    "DynamicQuant": ["s = max(abs(x)) / 127; y = int8(round(x / s)); scale = float32(s)"],
    "Linear": ["y = gelu(a @ b + bias)"],
}


@SLOW
@pytest.mark.parametrize(
    "name", MODEL_OPERATORS if os.environ.get("TOPROPE_OPERATORS") == "all" else ["DynamicQuant"]
)
def test_two_commands_give_a_passing_dossier(toprope, name):
    toprope("new", name, "--formula", *MODEL_OPERATORS[name], "--dtype=float16", "-o", "op")
    toprope("accept", "op", "-o", "dossier")


def test_tiles_are_reused(toprope):
    toprope("new", "Chain", "--formula", "y = " + "exp(-" * 40 + "x" + ")" * 40, "-o", "op")
    assert "WORK_TILES = 1;" in (toprope.folder / "op/op_host/chain.cpp").read_text()


@pytest.mark.parametrize(
    "formula, options, status, mistake",
    [
        ("y = x + exq(x)", [], 2, "exq"),
        ("y = x * lambda", [], 2, "lambda"),
        ("x = x + 1", [], 2, "x ="),
        ("y = x; c = 2", [], 2, "c ="),
        ("y = (2 * a) @ b", [], 2, "@"),
        ("y = a @ b", ["--shape", "4,8"], 2, "@"),
        ("y = a @ b + c @ b", [], 3, "@ b"),
        ("y = x + erf(x)", ["--soc", "310B"], 3, "erf"),
    ],
)
def test_a_mistake_gets_a_caret_and_leaves_no_files(toprope, formula, options, status, mistake):
    lines = toprope(
        "new", "Bad", "--formula", formula, *options, "-o", "out/op", status=status
    ).stderr.splitlines()
    shown = next(number for number, line in enumerate(lines) if line.endswith(formula))
    assert lines[shown][lines[shown + 1].index("^") :].startswith(mistake)
    assert not (toprope.folder / "out").exists()


@pytest.mark.parametrize(
    "name, options, status, reason",
    [
        ("<script>", [], 2, "cannot name an operator"),
        ("Op", ["--dtype", "float64"], 3, "float64"),
        ("Op", ["--dtype", "int64", "--soc", "310P"], 3, "cannot compute with int64"),
        ("Op", ["--dtype", "int32", "--soc", "910A"], 3, "cannot compute with int32"),
        ("Op", ["--dtype", "z=int8"], 2, "no tensor 'z'"),
        ("Op", ["--shape", "4,8", "--shape", "x=4"], 2, "does not broadcast"),
        ("Op", ["--dtype", "bfloat16", "--soc", "310P"], 3, "bfloat16"),
        ("Op", ["--attr", "a=one"], 2, "must be a number"),
        ("Op", ["--attr", "b=1"], 2, "does not use"),
    ],
)
def test_what_cannot_be_generated_is_named(toprope, name, options, status, reason):
    assert (
        reason in toprope("new", name, "--formula", "y = a * x", *options, "-o", "op", status=status).stderr
    )
    assert not (toprope.folder / "op").exists()


def test_an_existing_folder_is_never_overwritten(toprope):
    (toprope.folder / "out/op").mkdir(parents=True)
    (toprope.folder / "out/op/spec.yaml").write_text("mine")
    assert "never overwritten" in toprope("new", "Op", "--formula", "y = x", "-o", "out/op", status=2).stderr
    assert [path.name for path in (toprope.folder / "out").rglob("*")] == ["op", "spec.yaml"]
    assert (toprope.folder / "out/op/spec.yaml").read_text() == "mine"


def test_a_formulas_comments_stay_out_of_the_code(toprope):
    toprope("new", "Op", "--formula", "a = x # boom \\\r\n\r\ny = (a +\r 1) # boom\r#error", "-o", "op")
    for path in (toprope.folder / "op").rglob("*.*"):
        assert "boom" not in path.read_text() and "#error" not in path.read_text()
    assert "  a = x\n  y = (a +  1)\n" in (toprope.folder / "op/spec.yaml").read_text()
