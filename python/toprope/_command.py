"""Runs the `toprope` command, in whose child processes an operator can crash or hang without harm."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from numbers import Number
from pathlib import Path, PurePosixPath
from typing import Any

from . import _native
from ._report import Report, input_error, report_of_error
from ._tensors import type_name

Sources = Mapping[str, str | bytes]


def prefix() -> Path:
    """The folder that holds this installation's bin/, lib/ and share/."""
    return Path(os.fsdecode(_native.installation()[1]))


def command() -> Path:
    return prefix() / "bin/toprope"


def environment() -> dict[str, str]:
    return {"TOPROPE_PYTHON": sys.executable, **os.environ}


def _write_sources(sources: Sources, folder: Path) -> None:
    folder.mkdir()
    for name, content in sources.items():
        relative = PurePosixPath(name)
        if relative.is_absolute() or ".." in relative.parts:
            raise input_error(f"the source {name!r} must have a path within the project")
        path = folder / relative
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        except (OSError, TypeError, ValueError) as error:
            raise input_error(f"the source {name!r} cannot be written: {error}") from error


def _word(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_word, value))
    return str(value) if isinstance(value, str | os.PathLike) else type_name(value)


def _words(name: str, value: Any) -> Iterator[str]:
    option = "--" + name.replace("_", "-")
    if name in ("check", "auto_sync") and value is False:
        yield option.replace("--", "--no-")
    elif value is True:
        if name != "auto_sync":
            yield option
    elif isinstance(value, Mapping):
        yield from (f"{option}={key}={_word(each)}" for key, each in value.items())
    elif isinstance(value, list | tuple) and not all(isinstance(each, Number) for each in value):
        yield from (f"{option}={_word(each)}" for each in value)
    elif value is not None and value is not False:
        yield f"{option}={_word(value)}"


def run_command(
    name: str, options: Mapping[str, Any], *arguments: str | Path, stdout: int, stderr: int
) -> subprocess.CompletedProcess[bytes]:
    words = [word for option, value in options.items() for word in _words(option, value)]
    return subprocess.run(
        [command(), name, *words, *arguments],
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=stderr,
        check=False,
    )


def test(project: str | os.PathLike[str] | Sources, **options: Any) -> Report:
    """Runs `toprope test` and returns its report, whatever the verdict.

    `project` is a folder, or its files by relative path. The options are the command's: `timeout=5`,
    `check=False`, `shape=(8, 2048)`, `shape=[(1,), (8, 2048)]`, `attr={"alpha": 0.5}`,
    `range={"ids": (0, 999)}`.
    """
    with tempfile.TemporaryDirectory(prefix="toprope-") as scratch:
        folder, report = Path(scratch, "project").resolve(), Path(scratch, "report.json")
        copy = options.pop("report", None)
        if isinstance(project, Mapping):
            _write_sources(project, folder)
        else:
            folder = Path(project)
        if copy is not None:  # the command refuses a place that holds a source, and writes only the last
            options["report"] = copy
        done = run_command(
            "test",
            options,
            "--report",
            report,
            "--",
            folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        text = done.stdout.decode(errors="replace")
        if not report.exists():
            return report_of_error(f"toprope test ended with status {done.returncode} and no report\n{text}")
        written = report.read_text(encoding="utf-8")
    if isinstance(project, Mapping):  # its files go by the names that they were given
        text, written = (
            each.replace(f"{folder}/", "").replace(str(folder), "project") for each in (text, written)
        )
    if copy is not None and "toprope: --report: " not in text:
        Path(copy).write_text(written, encoding="utf-8")
    return Report(json.loads(written), text)


test.__test__ = False  # type: ignore[attr-defined]  # or pytest would collect it wherever it is imported
