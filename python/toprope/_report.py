"""Reports, and the exceptions that carry them. All of them can be pickled."""

import json
from dataclasses import dataclass, field
from typing import Any

from . import _native


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: str
    message: str
    file: str | None
    line: int | None
    core: int | None
    hint: str | None
    related: list[dict[str, Any]]


@dataclass(frozen=True, repr=False)
class Report:
    """What `--report` writes, as `json`, and what was said about it in words, as `text`."""

    json: dict[str, Any]
    text: str = field(compare=False)

    @property
    def verdict(self) -> str:
        """`pass`; `fail` if the operator is at fault; `error` if no judgement was reached."""
        return str(self.json["verdict"])

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def findings(self) -> list[Finding]:
        names = Finding.__dataclass_fields__
        return [Finding(**{name: each.get(name) for name in names}) for each in self.json["findings"]]

    @property
    def cases(self) -> list[dict[str, Any]]:
        return list(self.json["cases"])

    @property
    def launches(self) -> list[dict[str, Any]]:
        return list(self.json["launches"])

    def __repr__(self) -> str:
        return f"<toprope.Report {self.verdict}: {len(self.cases)} cases, {len(self.findings)} findings>"


def report_of_error(message: str) -> Report:
    """For what goes wrong before the library or the command can report it."""
    empty: dict[str, Any] = {"cases": [], "findings": [], "launches": []}
    text = _native.translate(message.encode(errors="surrogateescape")).decode(errors="surrogateescape")
    return Report({"format": 1, "verdict": "error", "message": message, **empty}, text)


def last_report() -> Report:
    """The report of this thread's last load or call."""
    text, report = _native.outcome()
    return Report(json.loads(report), text.decode(errors="replace").rstrip())


class _Reported(Exception):
    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        return self.report.text


class Error(_Reported):
    """Any failure. `report` has the details."""


class KernelError(Error):
    """The operator's code is at fault: an error finding, a crash or a time-out."""


class InputError(Error, ValueError, TypeError):
    """The arguments are wrong, or the sources do not compile."""


class UnsupportedError(Error, NotImplementedError):
    """Valid, but Toprope does not do it."""


class KernelWarning(_Reported, RuntimeWarning):
    """The call worked, but its findings say that it might not on the chip."""


def input_error(message: str) -> InputError:
    return InputError(report_of_error(message))


def last_error(status: int) -> Error:
    return {1: KernelError, 2: InputError, 3: UnsupportedError}.get(status, Error)(last_report())
