"""Variants of the example's answer and task."""

from harness import ROOT

ANSWER = (ROOT / "examples/judge/answer.txt").read_text()
TASK = (ROOT / "examples/judge/scaled_relu.py").read_text()
CALL = "return scaled_relu(x, self.scale)"


def changed(text, *edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new)
    return text


def answer(*edits):
    return changed(ANSWER, *edits)


def forward(*lines):
    """The answer with another body of its model's forward."""
    return answer(CALL, "\n        ".join(lines))


SMALL = changed(TASK, "4096", "24", "393216", "1001")


def judge_all(toprope, pairs, *options):
    """Judges {name: (answer, task)} as one batch, and gives the cases by name."""
    tasks = {task: f"task{number}.py" for number, (_, task) in enumerate(pairs.values())}
    for task, name in tasks.items():
        (toprope.folder / name).write_text(task)
    for name, (text, _) in pairs.items():
        if text is not None:
            (toprope.folder / name).write_bytes(text.encode())
    (toprope.folder / "pairs.csv").write_text(
        "".join(f"{name},{tasks[task]}\n" for name, (_, task) in pairs.items())
    )
    done = toprope("judge", "--pairs", "pairs.csv", *options, status=None, report=True)
    assert [case["name"] for case in done.report["cases"]] == list(pairs), done.output
    return {case["name"]: case for case in done.report["cases"]}
