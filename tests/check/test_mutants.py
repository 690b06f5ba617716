"""Mutates the shipped kernels, and one with raw pointers. Run it with `-m slow -s` to see the table."""

import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest
from check.mutants.edits import ASINH_REGISTERS, MATMUL, ROW_SCAN, SCATTER_ADD, write_edits
from harness import BUILD, ROOT


class Subject(NamedTuple):
    group: str
    folder: str
    cores: int
    tensors: list  # the outputs, then the inputs
    places: dict | None = None
    block: int = 0
    soc: str = "Ascend910B1"
    edited: str = "*.cpp"


def elementwise(name, dtype, inputs=1):
    return Subject("elementwise", f"ops/{name}", 3, [f"{dtype}:25003"] * (1 + inputs))


# Each has a few cores with several tiles, and tails that fill no block. matmul's shape is cut 2 by 2 over the
# 4 cube cores that go with 8 vector cores.
SUBJECTS = [
    *(elementwise(name, "float16") for name in ["abs", "sigmoid", "tanh"]),
    *(elementwise(name, "float32") for name in ["asinh_v2", "silu", "sinh"]),
    elementwise("add", "float32", inputs=2),
    Subject(
        "matmul",
        "ops/matmul",
        8,
        ["float32:544x571", "float16:544x40", "float16:40x571", "float32:571"],
        MATMUL,
        16,
    ),
    Subject(
        "pointers", "tests/check/mutants/row_scan", 3, ["float32:121x37", "float32:121"] * 2, ROW_SCAN, 8
    ),
]
SUBJECTS_950 = [
    *(
        Subject(
            "registers", "ops/asinh_v2", 3, [f"{dtype}:25003"] * 2, ASINH_REGISTERS, 8, "ascend950", "*.h"
        )
        for dtype in ("float16", "float32")
    ),
    Subject(
        "threads",
        "ops/scatter_add",
        3,
        ["int32:121x37", "int32:121x37", "int32:304<121", "int32:304x37"],
        SCATTER_ADD,
        8,
        "ascend950",
    ),
]


class Mutant(NamedTuple):
    group: str
    kind: str
    is_caught: bool
    is_hidden: bool  # its results are right in program order
    details: str


def build_program(folder):
    program = folder / "mutants"
    sources = sorted((Path(__file__).parent / "mutants").glob("*.c"))
    includes = ["-D_GNU_SOURCE", f"-I{ROOT}/src", f"-I{ROOT}/include", f"-I{ROOT}/abi"]
    libraries = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-ltoprope_engine", "-rdynamic", "-ldl"]
    subprocess.run(["cc", "-O1", *includes, *sources, *libraries, "-o", program], check=True)
    return program


def really_faulty_mutants(toprope, program, subject):
    project, edits = toprope.copy(subject.folder, f"{subject.folder}-{subject.tensors[0][:7]}"), []
    if subject.places:
        edits = write_edits(next(project.glob(f"op_kernel/{subject.edited}")), subject.places, subject.block)
    command = [program, project, subject.soc, str(subject.cores), *subject.tensors]
    output = subprocess.run(command, env=toprope.env, check=True, stdout=subprocess.PIPE, text=True).stdout
    for line in output.splitlines():
        verdict, is_wrong, kind, details = line.split(maxsplit=3)
        if kind == "edit":
            kind, details = edits[int(details)]
        yield Mutant(subject.group, kind, verdict == "error", is_wrong == "0", f"{verdict}: {details}")


def print_table(mutants, key):
    faulty = Counter(map(key, mutants))
    caught = Counter(key(mutant) for mutant in mutants if mutant.is_caught)
    for name in sorted(faulty):
        print(f"{name:32} {caught[name]:4} of {faulty[name]:4} end in an error finding")


def judge(toprope, subjects):
    program = build_program(toprope.folder)
    mutants = [mutant for subject in subjects for mutant in really_faulty_mutants(toprope, program, subject)]
    missed = [mutant for mutant in mutants if not mutant.is_caught]
    hidden = [mutant for mutant in mutants if mutant.is_hidden]
    for mutant in missed:
        print("missed:", mutant.group, mutant.kind, mutant.details)
    print_table(mutants, lambda mutant: f"{mutant.group}, {mutant.kind}")
    print_table(mutants, lambda mutant: mutant.group)
    print_table(hidden, lambda mutant: "right in program order")
    print_table(mutants, lambda mutant: "all")
    return mutants, missed, hidden


@pytest.mark.slow
def test_really_faulty_mutants_are_caught(toprope):
    mutants, missed, hidden = judge(toprope, SUBJECTS)
    assert all(mutant.is_caught for mutant in hidden), "nothing but the checker can catch these"
    assert len(hidden) >= 150
    # The rest only compute something else: see docs/reference/checker.md.
    assert len(missed) <= 0.04 * len(mutants)
    for group, least in {"elementwise": 529, "matmul": 46, "pointers": 124}.items():
        assert sum(mutant.is_caught for mutant in mutants if mutant.group == group) >= least


@pytest.mark.slow
def test_really_faulty_mutants_of_the_950s_kernels_are_caught(toprope):
    mutants, missed, hidden = judge(toprope, SUBJECTS_950)
    assert all(mutant.is_caught for mutant in hidden)
    assert len(mutants) - len(missed) >= 151
    assert sum(mutant.details.startswith("nothing") for mutant in missed) <= 0.05 * len(mutants)
