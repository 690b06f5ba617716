"""Measures Toprope beside its peers, for docs/reference/performance.md. Needs NumPy and PyTorch."""

import argparse
import ctypes
import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version

import chart
import product
import tables
from suites import SUITES

PAGE = product.ROOT / "docs/reference/performance.md"
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # of malloc.h


def describe_machine(threads: int) -> str:
    listing = subprocess.check_output(["lscpu"], text=True, env={**os.environ, "LC_ALL": "C"})
    model = re.findall(r"Model name: *(.+)", listing) or [platform.machine()]
    return (
        f"Measured on {model[0]} with {threads} threads and {product.InstructionSets().default}, "
        f"beside PyTorch {version('torch')} and NumPy {version('numpy')}. "
        f"The load average was {os.getloadavg()[0]:.1f} at the start."
    )


def replace_section(page: str, name: str, text: str) -> str:
    start, end = f"<!-- {name} -->\n", "\n<!-- end -->"
    before, rest = page.split(start)
    return before + start + text + rest[rest.index(end) :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SUITES, default=list(SUITES), help="run these suites")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="default: all CPUs")
    parser.add_argument("--write", action="store_true", help="put the tables and the chart in the manual")
    arguments = parser.parse_args()

    # Or the page faults of PyTorch's intermediate results could be most of its time.
    ctypes.CDLL(None).mallopt(M_MMAP_MAX, 0)
    ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, -1)
    sections = {"machine": describe_machine(arguments.threads)}
    print(sections["machine"])
    results = {}
    for name in arguments.only:
        print(f"Measuring {name}", file=sys.stderr)
        results[name] = list(SUITES[name](arguments.threads))
        sections[name] = getattr(tables, name)(results[name])
        print(f"\n{sections[name]}\n", flush=True)

    if arguments.write:
        page = PAGE.read_text(encoding="utf-8")
        for name, text in sections.items():
            page = replace_section(page, name, text)
        PAGE.write_text(page, encoding="utf-8")
        if "operators" in results:
            PAGE.with_suffix(".svg").write_text(chart.draw(results["operators"]), encoding="utf-8")


if __name__ == "__main__":
    main()
