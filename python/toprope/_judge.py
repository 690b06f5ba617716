"""Runs `toprope judge`."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, overload

from . import _native
from ._command import Sources, _write_sources, run_command
from ._report import Report, report_of_error

Text = str | os.PathLike[str]


def _place(given: Text | Sources, path: Path) -> Path:
    """Writes what was given by value. A string is a file's name only if it is one line, and names a file."""
    if isinstance(given, Mapping):
        _write_sources(given, path)
    elif isinstance(given, str) and ("\n" in given or not os.path.exists(given)):
        path.write_text(given, encoding="utf-8", errors="replace")
    else:
        return Path(given).absolute()
    return path


def _report(line: str, scratch: str) -> Report:
    written = json.loads(line.replace(f"{scratch}/", ""))
    del written["key"]
    [case] = written["cases"]
    return Report(written, f"{case['outcome']}: {_native.translate(case['message'].encode()).decode()}")


@overload
def judge(candidate: Text | Sources, task: Text, **options: Any) -> Report: ...
@overload
def judge(candidate: list[Text | Sources], task: Text | list[Text], **options: Any) -> list[Report]: ...
def judge(candidate: Any, task: Any, **options: Any) -> Report | list[Report]:
    """Runs `toprope judge` and returns its report, whatever the verdict. The report's `text` is the feedback.

    `candidate` is a model's answer, a path, or a project's files by relative path. `task` is a KernelBench
    file or its text. A list of candidates, with one task or a task for each, gives a list of reports, and
    imports PyTorch only once. The options are the command's: `timeout=60`, `jobs=4`, `soc="Ascend910B2"`.
    """
    candidates = candidate if isinstance(candidate, list) else [candidate]
    tasks = task if isinstance(task, list) else [task] * len(candidates)
    with tempfile.TemporaryDirectory(prefix="toprope-") as scratch:
        placed: dict[Text, Path] = {}
        pairs = []
        for number, (each, own) in enumerate(zip(candidates, tasks, strict=True)):
            if own not in placed:
                placed[own] = _place(own, Path(scratch, f"task{len(placed) or ''}.py"))
            pairs.append((str(_place(each, Path(scratch, f"answer{number or ''}"))), str(placed[own])))
        listed, results = Path(scratch, "pairs"), Path(scratch, "results")
        listed.write_text("".join(f"{each}\t{own}\n" for each, own in dict.fromkeys(pairs)), encoding="utf-8")
        arguments = "--pairs", listed, "--results", results
        done = run_command("judge", options, *arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        lines = results.read_text(encoding="utf-8").split("\n")[:-1] if results.exists() else []
    cases = (json.loads(line)["cases"][0] for line in lines)
    found = {(case["name"], case["task"]): line for case, line in zip(cases, lines, strict=True)}
    failure = report_of_error(
        f"toprope judge ended with status {done.returncode}\n{done.stderr.decode(errors='replace')}"
    )
    reports = [_report(found[pair], scratch) if pair in found else failure for pair in pairs]
    return reports if isinstance(candidate, list) else reports[0]
