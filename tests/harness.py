"""Runs the built `toprope` command as a user would."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TOPROPE_BUILD", ROOT / "build"))


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    report: dict | None

    @property
    def output(self):
        return self.stdout + self.stderr

    def findings(self, rule):
        return [finding for finding in self.report["findings"] if finding["rule"] == rule]


class Toprope:
    def __init__(self, folder, cache):
        self.folder = folder
        self.env = {**os.environ, "TOPROPE_CACHE": str(cache), "TOPROPE_HOME": str(folder / "toprope-home")}

    def __call__(self, command, *arguments, status=0, report=False, env=None, cwd=None):
        """Runs one command in the test's folder and asserts its exit status, unless that is None."""
        report_file = self.folder / "toprope-report.json"
        report_file.unlink(missing_ok=True)
        options = ["--report", report_file] if report else []
        done = subprocess.run(
            [BUILD / "bin/toprope", command, *options, *map(str, arguments)],
            cwd=cwd or self.folder,
            env={**self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        parsed = json.loads(report_file.read_text()) if report else None
        return Result(done.returncode, done.stdout, done.stderr, parsed)

    def copy(self, source, name=None):
        """Copies a folder of the checkout, such as `ops/abs`, into the test's folder."""
        target = self.folder / (name or Path(source).name)
        return shutil.copytree(ROOT / source, target, ignore=shutil.ignore_patterns("build"))


def run(*words, **options):
    """Runs any program, which must succeed, and gives its output."""
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def edit(path, old, new):
    """Replaces text that must be there."""
    text = path.read_text()
    assert old in text, f"{old!r} is not in {path}"
    path.write_text(text.replace(old, new))


def line_of(path, text):
    """The number of the first line that holds `text`."""
    return next(number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)
