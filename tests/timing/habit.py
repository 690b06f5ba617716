"""Profiles one of the ways of writing a kernel in habits/, or an edited copy of the shipped product."""

import re

from harness import ROOT, edit

HABITS = ROOT / "tests/timing/habits"
KERNEL = HABITS / "op_kernel/habits.cpp"
NAMES = re.findall(r"\w+", re.search(r"enum Habit \{(.*?)\}", KERNEL.read_text(), re.S)[1])


def profile(toprope, habit, *options, shape=40 * 2**14, n=0, cores=40, status=0):
    values = {"habit": NAMES.index(habit), "n": n, "cores": cores}
    attributes = [word for name, value in values.items() for word in ("--attr", f"{name}={value}")]
    arguments = ["--shape", shape, "--soc", "Ascend910B4", *attributes, *options]
    return toprope("profile", HABITS, *arguments, report=True, status=status)


def launch(toprope, habit, *options, **settings):
    (only,) = profile(toprope, habit, *options, **settings).report["launches"]
    return only


def estimate(toprope, habit, *options, **settings):
    return launch(toprope, habit, *options, **settings)["estimated_us"]


def product(toprope, *, float32=False):
    project = toprope.copy("ops/matmul")
    (project / "spec.yaml").unlink()
    if float32:
        edit(project / "op_host/matmul_custom.cpp", "DT_FLOAT16", "DT_FLOAT")
        edit(project / "op_kernel/matmul_custom.cpp", "<half>", "<float>")
    return project


def product_launch(toprope, project, m, n, k, *options):
    shapes = ["--shape", f"a={m},{k}", "--shape", f"b={k},{n}", "--shape", f"bias={n}"]
    return toprope("profile", project, *shapes, *options, report=True).report["launches"][0]
