"""`toprope new` from a reference.py, carried on by hand to operators that no formula describes."""

import re
from pathlib import Path

import pytest
from harness import edit

MODELS = Path(__file__).parent / "models"


def test_a_reference_alone_gives_a_project_that_fails_by_name(toprope):
    source = (
        "def reference(x, y: 'other', *, scale=0.5, sizes=(1, 2), mode='up', flag=True):\n    return x + y\n"
    )
    (toprope.folder / "wish.py").write_text(source)
    result = toprope("new", "Blend", "--reference", "wish.py", "--dtype", "float32", "-o", "op", report=True)
    assert "write the computation in op_kernel/blend.cpp" in result.stdout
    project = result.report["project"]
    assert (project["inputs"], project["outputs"]) == (["x", "y"], ["out"])
    host = (toprope.folder / "op/op_host/blend.cpp").read_text()
    assert re.findall(r"OPTIONAL\)\.(.*);", host) == [
        "Float(0.5)",
        "ListInt({1, 2})",
        'String("up")',
        "Bool(true)",
    ]
    assert (toprope.folder / "op/reference.py").read_text() == source
    failure = toprope("test", "op", "--shape", "8", status=1, report=True)
    assert "the computation of Blend is not written yet" in failure.findings("crash")[0]["message"]


def test_a_length_that_op_host_cannot_work_out_is_refused_at_its_line(toprope):
    (toprope.folder / "reference.py").write_text("def reference(x):\n    return x\n")
    (toprope.folder / "spec.yaml").write_text(
        "inputs: [{name: x, shape: [N]}]\noutputs: [{name: y, shape: [sqrt(N)]}]\n"
    )
    assert "spec.yaml:2" in toprope("new", "Op", "--spec", "spec.yaml", "-o", "op", status=3).stderr


def test_a_symbol_is_solved_for_once_the_others_are_known(toprope):
    (toprope.folder / "reference.py").write_text("def reference(q, k, n):\n    return q\n")
    (toprope.folder / "spec.yaml").write_text(
        "inputs: [{name: q, dtypes: [float32], shape: [G * R + n, D / 2]}, {name: k, shape: [2 * (G + 1)]}]\n"
        "outputs: [{name: y, shape: [R * G + n, D / 2]}]\nattrs: {n: 1}\nshapes: [{G: 3, R: 4, D: 10}]\n"
        "dynamic_shape: false\n"
    )
    toprope("new", "Op", "--spec", "spec.yaml", "-o", "op")
    edit(
        toprope.folder / "op/op_kernel/op.cpp",
        "TPipe pipe;",
        'printf("%ld %ld %ld;", tilingData.G, tilingData.R, tilingData.D);',
    )
    assert "3 4 10;" in toprope("test", "op", status=1).output


def test_a_binding_and_its_test_follow_the_specs_arithmetic(toprope):
    (toprope.folder / "reference.py").write_text("def reference(table, ids, k):\n    return table\n")
    (toprope.folder / "spec.yaml").write_text(
        "inputs:\n  - {name: table, dtypes: [float16], shape: [V, 2 * H]}\n"
        "  - {name: ids, dtypes: [int64], shape: [..., T], range: [0, V - 1]}\n"
        "outputs: [{name: y, shape: [..., T, H * k]}]\nattrs: {k: 2}\n"
        "symbols: {H: {multiple_of: 64}, V: {max: 9}}\n"
    )
    toprope("new", "Look", "--spec", "spec.yaml", "--pytorch", "-o", "op")
    binding = (toprope.folder / "op/pytorch/binding.cpp").read_text()
    assert "lengths.H = tableIn.size(1) / 2;" in binding and "push_back(lengths.H * kAttr);" in binding
    assert "look(Tensor table, Tensor ids, int k=2) -> Tensor" in binding
    test = (toprope.folder / "op/pytorch/tests/test_look.py").read_text()
    assert "(torch.float16, [9, 128], -3, 3)" in test and "(torch.int64, [3, 48], 0, 8)" in test


@pytest.mark.slow
@pytest.mark.parametrize("name", ["embedding", "gate", "attention"])
def test_with_its_computation_it_reaches_a_passing_dossier(toprope, name):
    toprope("new", "--spec", MODELS / name / "spec.yaml", "-o", "op")
    (kernel,) = toprope.folder.glob("op/op_kernel/*.cpp")
    (placeholder,) = re.findall(r"ascendc_assert.*", kernel.read_text())
    edit(kernel, placeholder, (MODELS / name / "computation.inc").read_text())
    toprope("accept", "op", "-o", "dossier")
