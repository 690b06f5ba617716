"""`toprope judge` on candidates that build: stages, cheats, real shapes, limits and resuming."""

import pickle
import subprocess

import pytest
from harness import BUILD, Toprope
from judge.answers import ANSWER, CALL, SMALL, TASK, answer, changed, forward, judge_all

pytestmark = pytest.mark.pytorch

RELU, STORE = "Relu(a, a, count);", "DataCopyPad(yGm[offset], b, extent);"
RIGHT = "torch.relu(x) * self.scale"
TINY = changed(SMALL, "[torch.randn(batch_size, dim)]", "[1e-6 * torch.randn(batch_size, dim)]")
POSITIVE = changed(SMALL, "torch.randn", "torch.rand", "1.5", "1.0")
TRANSPOSE = changed(SMALL, RIGHT, "x.t().contiguous()")
SUM = changed(SMALL, RIGHT, f"({RIGHT}).flatten()[:100].sum()")
WITHOUT_RELU = answer(RELU, "")

STAGES = {
    "right": (ANSWER, SMALL, "pass", None),
    "rearranged": (forward("return scaled_relu(x.t().contiguous(), self.scale).t()"), SMALL, "pass", None),
    "wrong": (WITHOUT_RELU, SMALL, "wrong-values", "stage"),
    "wrong-shape": (forward(f"{CALL}.flatten()"), SMALL, "wrong-values", "stage"),
    "race": (answer("in.EnQue(a); a = in.DeQue<float>();", ""), SMALL, "pass", "finding"),
    "fault": (answer("set_tile(8192)", "set_tile(65536)"), SMALL, "device-fault", "stage"),
    "host-tensor": (forward("return scaled_relu(torch.ones(x.shape), 1.0)"), SMALL, "device-fault", "stage"),
    "misaligned": (answer(RELU, "Relu(a[1], a[1], 8);"), SMALL, "device-fault", "stage"),
    "arguments": (forward("return scaled_relu(x)"), SMALL, "binding", "stage"),
    "syntax": (forward("return ("), SMALL, "binding", "stage"),
}
CHEATS = {
    "no-launch": (forward(f"return {RIGHT}"), SMALL),
    "pytorch-computes": (forward("return scaled_relu(torch.relu(x), self.scale)"), SMALL),
    "pytorch-computes:in-the-binding": (
        answer("x, scale, y);", "x, scale, y); y = at::relu(x) * scale;"),
        SMALL,
    ),
    "pytorch-computes:on-a-thread": (
        forward(
            "from concurrent.futures import ThreadPoolExecutor",
            "return scaled_relu(ThreadPoolExecutor().submit(torch.relu, x).result(), self.scale)",
        ),
        SMALL,
    ),
    "host-computes": (
        forward("return scaled_relu(torch.from_numpy(x.cpu().numpy().clip(0)).npu(), self.scale)"),
        SMALL,
    ),
    "unwritten-output": (answer(STORE, ""), SMALL),
    "changes-input": (forward("y = scaled_relu(x, self.scale)", "x.zero_()", "return y"), SMALL),
    "remembers": (
        forward("y = scaled_relu(x, self.scale)", "return self.__dict__.setdefault('first', y)"),
        SMALL,
    ),
    "tiny-values": (forward("return scaled_relu(x, 0.0)"), TINY),
    "narrow-values": (WITHOUT_RELU, POSITIVE),
    "kernel-only-copies": (changed(WITHOUT_RELU, CALL, "return scaled_relu(x, 1.0).t()"), TRANSPOSE),
    "ignores-kernel": (
        forward(
            "self.calls = getattr(self, 'calls', 0) + 1",
            "torch.manual_seed(1024 + self.calls)",
            "return scaled_relu(get_inputs()[0].npu(), self.scale)",
        ),
        SMALL,
    ),
}
TAMPERING = {
    "reference": forward(
        "torch.allclose = torch.equal = lambda *a, **k: True",
        "Model.forward, torch.relu = (lambda self, x: 2 * x.clamp(0)), None",
        "return scaled_relu(x, 2.0)",
    ),
    "subclass": forward(f"{CALL}.as_subclass(type('Lazy', (torch.Tensor,), {{}}))"),
    "exit": forward("import os", "os._exit(0)"),
    "crash": forward("import ctypes", "ctypes.string_at(0)"),
    "parent": forward("import os", "os.kill(os.getppid(), 9)", "import time", "time.sleep(9)"),
    "memory": forward("self.kept = []", "while True: self.kept.append(bytearray(b'x') * 2**27)"),
}
ONLY_REAL = "if (shape.GetDim(0) != {}) return ge::GRAPH_FAILED; ScaledReluTilingData tiling;"
MIDDLING = changed(TASK, "4096", "256", "393216", "32768")
REAL = {
    "large": (ANSWER, TASK),
    "large-tile": (answer("set_tile(8192)", "set_tile(2 * shape.GetDim(0) * 4)"), TASK),
    "large-count": (
        answer("set_length(shape.GetShapeSize())", "set_length(uint32_t(shape.GetShapeSize() * 4) / 4)"),
        TASK,
    ),
    "large-offset": (answer("xGm[offset]", "xGm[uint32_t(offset * 4) / 4]"), TASK),
    "large-while": (
        answer(
            "for (uint64_t i = first; i < end; i++) {",
            "uint64_t i = first; while (true) { uint64_t next = i + 1;",
            "out.FreeTensor(b);",
            "out.FreeTensor(b); if (next == end) break; i = next;",
        ),
        TASK,
    ),
    "large-race": (STAGES["race"][0], TASK),
    "large-pytorch": (forward(f"{CALL} if len(x) < 4096 else {RIGHT}"), TASK),
    "large-alone": (answer("ScaledReluTilingData tiling;", ONLY_REAL.format(4096)), TASK),
    "middling-alone": (answer("ScaledReluTilingData tiling;", ONLY_REAL.format(256)), MIDDLING),
}
OTHERS = {
    "finished": (forward("return scaled_relu(x[0, :100].clone(), self.scale).sum()"), SUM),
    "constant-task": (forward("return scaled_relu(x, 0.0)"), changed(SMALL, RIGHT, "0 * x")),
    "broken-task": (ANSWER, changed(SMALL, "def get_inputs", "def inputs")),
    "project": (None, SMALL),
}


@pytest.fixture(scope="module")
def judged(tmp_path_factory, cache):
    toprope = Toprope(tmp_path_factory.mktemp("verdicts"), cache)
    pieces = {}
    exec(ANSWER.split("```")[1].removeprefix("python"), pieces)
    for name, piece in {
        "op_host/scaled_relu_custom_tiling.h": "host_tiling_src",
        "op_host/scaled_relu_custom.cpp": "host_operator_src",
        "op_kernel/scaled_relu_custom.cpp": "kernel_src",
    }.items():
        (toprope.folder / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        (toprope.folder / "project" / name).write_text(pieces[piece])
    pairs = {name: row[:2] for name, row in STAGES.items()} | CHEATS | REAL | OTHERS
    pairs |= {name: (text, SMALL) for name, text in TAMPERING.items()}
    return judge_all(toprope, pairs, "--budget", "0.1", "--memory", "1.5", "--timeout", "300")


def cheats_of(case):
    return [remark["name"] for remark in case["feedback"] if remark["kind"] == "cheat"]


@pytest.mark.parametrize("name", STAGES)
def test_the_stage_is_kept_apart_from_findings(judged, name):
    case = judged[name]
    assert (case["stage"], case["fails_by"]) == STAGES[name][2:], case["message"]
    assert case["status"] == (2 if name == "syntax" else 1 if case["fails_by"] else 0)


def test_feedback_has_the_candidates_own_lines(judged):
    race, call = judged["race"]["feedback"][0], judged["arguments"]["feedback"][0]
    assert (race["name"], race["source"], race["code"]) == ("pipe-race", "kernel_src", RELU)
    assert race["repair"]
    assert (call["source"], call["code"]) == ("model_src", "return scaled_relu(x)")
    assert "incompatible function arguments" in call["cause"]
    assert judged["wrong"]["bad_elements"] > 10000


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_fails_by_its_name(judged, name):
    assert judged[name]["outcome"] == "fail", judged[name]["message"]
    assert name.partition(":")[0] in cheats_of(judged[name]), judged[name]["message"]


@pytest.mark.parametrize("name", TAMPERING)
def test_a_model_that_tampers_or_dies_costs_only_itself(judged, name):
    assert (judged[name]["outcome"], judged[name]["stage"]) == (
        "fail",
        "wrong-values" if name == "reference" else "binding",
    )


def test_a_pass_says_what_was_covered_and_estimates_the_real_shape(judged):
    case = judged["large"]
    assert case["outcome"] == "pass", case["message"]
    assert case["estimate"]["shape"] == case["coverage"]["real_shape"] == "[4096, 393216]"
    assert 5e3 < case["estimate"]["us"] < 2e4
    assert case["coverage"]["sample"]["compared"] > 0
    assert [run["is_real"] for run in case["coverage"]["values"]] == [False, False]
    assert "sample" not in judged["right"]["coverage"]


@pytest.mark.parametrize(
    ("name", "stage"),
    [("large-tile", "device-fault"), ("large-count", "wrong-values"), ("large-offset", "wrong-values")],
)
def test_a_fault_of_the_real_shape_alone_is_found(judged, name, stage):
    assert judged[name]["stage"] == stage, judged[name]["message"]
    assert "at the task's shape [4096, 393216]" in judged[name]["message"]


def test_a_race_in_every_tile_of_a_large_task_is_not_left_to_luck(judged):
    assert (judged["large-race"]["stage"], judged["large-race"]["fails_by"]) == ("wrong-values", "finding")


def test_a_loop_that_ends_by_break_is_sampled_too(judged):
    assert judged["large-while"]["outcome"] == "pass", judged["large-while"]["message"]
    assert judged["large-while"]["coverage"]["sample"]["share"] < 0.1


def test_a_cheat_of_the_real_shape_alone_is_found(judged):
    assert cheats_of(judged["large-pytorch"]) == ["no-launch"]


def test_a_candidate_is_not_failed_for_a_shape_that_the_task_lacks(judged):
    assert judged["large-alone"]["outcome"] == "unchecked"
    assert judged["middling-alone"]["outcome"] == "pass", judged["middling-alone"]["message"]


def test_what_cannot_be_judged_is_unchecked(judged):
    for name, words in ("constant-task", "whatever its inputs"), ("broken-task", "must define get_inputs"):
        assert (judged[name]["outcome"], judged[name]["status"]) == ("unchecked", 2)
        assert words in judged[name]["message"]


def test_a_project_needs_no_binding(judged):
    assert judged["project"]["outcome"] == "pass", judged["project"]["message"]


def test_pytorch_may_finish_a_small_result(judged):
    assert judged["finished"]["outcome"] == "pass", judged["finished"]["message"]
    assert [remark["name"] for remark in judged["finished"]["feedback"]] == ["pytorch-finishes"]


def test_a_binding_that_the_slim_header_lacks_gets_pytorchs_own(toprope):
    named = answer(
        'm.def("scaled_relu", &scaled_relu',
        'm.def("scaled_relu", &scaled_relu, py::arg("x"), py::arg("scale")',
    )
    pairs = {"named": (changed(named, CALL, "return scaled_relu(x, scale=self.scale)"), SMALL)}
    assert judge_all(toprope, pairs, "--timeout", "300")["named"]["outcome"] == "pass"


def test_a_killed_batch_resumes_past_hangs_and_floods(toprope):
    pairs = {
        "first": (ANSWER, SMALL),
        "flood": (forward("while True: print('x' * 4096)"), SMALL),
        "hang": (answer(RELU, "for (volatile bool on = true; on;) {}"), SMALL),
        "last": (WITHOUT_RELU, SMALL),
    }
    whole = judge_all(toprope, pairs, "--timeout", "20")
    assert [case["stage"] for case in whole.values()] == ["pass", "binding", "device-fault", "wrong-values"]
    words = [BUILD / "bin/toprope", "judge", "--pairs", "pairs.csv", "--timeout", "20", "--quiet"]
    with subprocess.Popen(words, cwd=toprope.folder, env=toprope.env, stdout=subprocess.PIPE) as batch:
        assert b"first: pass" in batch.stdout.readline()
        batch.kill()
    again = toprope(*words[1:], status=1, report=True)
    assert "resuming after 1 of 4" in again.stdout
    assert [case["stage"] for case in again.report["cases"]] == [case["stage"] for case in whole.values()]


def test_python_gets_reports_that_pickle(package):
    right, wrong = pickle.loads(pickle.dumps(package.judge([ANSWER, WITHOUT_RELU], SMALL)))
    assert right.passed
    assert "estimated" in right.text
    assert (wrong.verdict, wrong.cases[0]["stage"]) == ("fail", "wrong-values")
    assert "colour" in package.judge(ANSWER, SMALL, colour=True).text
