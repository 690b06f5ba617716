"""What `toprope judge` says before it needs PyTorch: reading answers, failed builds, and batches."""

import json
from xml.etree import ElementTree

import pytest
from harness import Toprope
from judge.answers import ANSWER, SMALL, answer, judge_all

RELU = "Relu(a, a, count);"
BROKEN = answer(RELU, "Relu(a, a, cuont);")
BARE = BROKEN.split("```")[1].removeprefix("python")
FORMS = {
    "fenced": BROKEN,
    "bare": BARE,
    "windows": "\ufeff" + BARE.replace("\n", "\r\n"),
    "thought": f"<think>\n{ANSWER}\n</think>\n{BROKEN}",
    "afterword": f"{BROKEN}\nOr else:\n{ANSWER}",
    "pieces": BROKEN.replace("\nkernel_src = ", "\n```\nThe kernel:\n```python\nkernel_src: str = r"),
    "escapes": BROKEN.replace(
        "GET_TILING_DATA(t, tiling);", r'GET_TILING_DATA(t, tiling); printf("%d\n", 1);'
    ),
    "code": BARE + "\nopen('executed', 'w')\n",
}
REFUSED = {
    "shape": answer("(0)->GetStorageShape();", "(0);"),
    "overload": answer(RELU, "Relu(a, count);"),
    "cast": answer("t.scale, count", "t.scale + (float)count, count"),
    "json": answer('"language": "cpp",', '"language" "cpp",'),
    "header": answer("scaled_relu_custom_tiling.h", "scaledrelu_custom_tiling.h"),
    "no-kernel": answer("kernel_src", "device_src"),
    "other-chip": answer("ascend910b", "ascend310p"),
    "prose": "I cannot write that kernel.",
}


@pytest.fixture(scope="module")
def judged(tmp_path_factory, cache):
    toprope = Toprope(tmp_path_factory.mktemp("refusals"), cache)
    cases = judge_all(
        toprope, {name: (text, SMALL) for name, text in (FORMS | REFUSED).items()}, "--jobs", "2"
    )
    assert not list(toprope.folder.rglob("executed"))
    return cases


@pytest.mark.parametrize("form", FORMS)
def test_an_error_is_put_at_its_line_of_the_string_and_of_the_answer(judged, form):
    case = judged[form]
    [remark] = case["feedback"]
    assert (case["outcome"], case["stage"], case["status"]) == ("refused", "kernel-build", 2)
    assert (remark["source"], remark["line"], remark["code"]) == ("kernel_src", 24, "Relu(a, a, cuont);")
    assert "cuont" in FORMS[form].splitlines()[remark["answer_line"] - 1]
    assert "count" in remark["repair"]
    assert f"kernel_src:24 ({form}:{remark['answer_line']}): error: " in case["message"]


@pytest.mark.parametrize(
    ("name", "stage", "words"),
    [
        ("shape", "host-build", "fix: in tiling, GetInputShape(i)->GetStorageShape()"),
        ("overload", "kernel-build", "one of its forms:\n"),
        ("cast", "kernel-build", "[device-unsigned-cast]"),
        ("json", "host-build", "project_json_src is not JSON"),
        ("header", "host-build", "fix: name the tiling header after the operator"),
        ("no-kernel", "kernel-build", "no string to kernel_src"),
        ("other-chip", "host-build", 'AddConfig("ascend910b")'),
        ("prose", "host-build", "no string to project_json_src"),
    ],
)
def test_a_refusal_gives_its_stage_and_a_few_lines(judged, name, stage, words):
    assert (judged[name]["outcome"], judged[name]["stage"]) == ("refused", stage)
    assert words in judged[name]["message"]
    assert len(judged[name]["message"].splitlines()) <= 12


@pytest.fixture
def batch(toprope):
    for name in "answers/relu.txt", "answers/relu_6_2.txt", "answers/relu/third.md", "answers/gelu.txt":
        (toprope.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (toprope.folder / name).write_text("nothing")
    (toprope.folder / "tasks").mkdir()
    for name in "relu", "relu_6":
        (toprope.folder / f"tasks/{name}.py").write_text(SMALL)
    return lambda *options, **more: toprope("judge", "answers", "--task", "tasks", *options, status=2, **more)


def test_candidates_get_the_task_of_their_name(toprope, batch):
    cases = batch("--junit", "results.xml", report=True).report["cases"]
    assert {case["name"]: (case["task"], case["outcome"]) for case in cases} == {
        "answers/gelu.txt": (None, "unchecked"),
        "answers/relu.txt": ("tasks/relu.py", "refused"),
        "answers/relu/third.md": ("tasks/relu.py", "refused"),
        "answers/relu_6_2.txt": ("tasks/relu_6.py", "refused"),
    }
    assert ElementTree.parse(toprope.folder / "results.xml").getroot().get("errors") == "4"


def test_shards_share_the_candidates_out(batch):
    shards = [
        [case["name"] for case in batch("--shard", f"{i}/3", report=True).report["cases"]] for i in (1, 2, 3)
    ]
    assert sorted(map(len, shards)) == [1, 1, 2]
    assert len({name for shard in shards for name in shard}) == 4


def test_a_rerun_judges_only_what_is_missing_or_has_changed(toprope, batch):
    results = toprope.folder / "results.jsonl"
    whole = batch("--results", results, report=True).report
    results.write_text(results.read_text()[:-20])
    (toprope.folder / "answers/relu.txt").write_text("something else")
    again = batch("--results", results, report=True)
    assert "resuming after 2 of 4" in again.stdout
    assert [case["message"] for case in again.report["cases"]] == [case["message"] for case in whole["cases"]]
    assert json.loads(results.read_text().splitlines()[-1])["verdict"] == "error"
    assert "resuming" not in batch("--results", results, "--budget", "2").stdout


def test_another_file_is_not_taken_for_results(toprope, batch):
    assert "left as it is" in batch("--results", "tasks/relu.py").stderr
    assert (toprope.folder / "tasks/relu.py").read_text() == SMALL
