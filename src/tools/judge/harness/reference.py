"""Makes a task's inputs and the results that they should give, with no candidate's code in the process."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import sheets
import torch
from large import PERIOD, Outlining
from task import SEED, Task, results_in, tensors_in, with_tensors

WHOLE_ELEMENTS = 4 << 20  # a larger input of a sampled launch repeats a pattern
MOST_ROWS_BYTES = 512 << 20
FEW_ELEMENTS = 16
TINY = 0.01


class Trial:
    def __init__(self, model: Any, inputs: list[Any]) -> None:
        self.inputs = inputs
        lent = with_tensors(inputs, lambda each: each.detach().clone())
        state = torch.get_rng_state()
        self.results = results_in(model(*lent))
        if not self.results:
            raise TypeError("its model returns no tensor")
        self.is_random = not torch.equal(state, torch.get_rng_state())
        self.changes_inputs = any(each._version for each in tensors_in(lent))

    def is_finite(self) -> bool:
        return all(bool(each.isfinite().all()) for each in self.results)

    def copies_an_input(self, is_same: Callable[[torch.Tensor, torch.Tensor], bool] = torch.equal) -> bool:
        given = tensors_in(self.inputs)
        return all(
            any(
                each.numel() == result.numel()
                and each.dtype == result.dtype
                and is_same(each.flatten(), result.flatten())
                for each in given
            )
            for result in self.results
        )


def _is_constant(tensor: torch.Tensor) -> bool:
    return tensor.numel() < 2 or bool(tensor.min() == tensor.max())


def _can_vary(tensor: torch.Tensor) -> bool:
    return bool(tensor.is_floating_point() and tensor.numel() > 1)


def _weakness(first: Trial, second: Trial, atol: float, rtol: float) -> str | None:
    """What would pass both trials, though it does not do the task."""

    def is_close(got: torch.Tensor, want: torch.Tensor) -> bool:
        return got.shape == want.shape and bool(torch.allclose(got.float(), want.float(), rtol, atol, True))

    if all(is_close(torch.zeros_like(each), each) for each in first.results):
        return "zeros"
    if all(map(is_close, first.results, second.results)):
        return "constant"
    if first.copies_an_input(is_close):
        return "copy"
    if any(_can_vary(each) and _is_constant(each) for each in tensors_in(first.inputs)):
        return "alike"
    return None


def _redrawn(inputs: list[Any], draw: Callable[[torch.Tensor], torch.Tensor]) -> list[Any]:
    return list(with_tensors(inputs, lambda each: draw(each) if _can_vary(each) else each))


def _varied_trials(model: Any, first: Trial) -> Iterator[Trial]:
    """With values of both signs, or else such that logarithms or long products stay finite."""
    draws: list[Callable[[torch.Tensor], torch.Tensor]] = [
        lambda like: 2 * torch.randn_like(like),
        lambda like: 0.1 + 4 * torch.rand_like(like),
        lambda like: 0.05 + 0.9 * torch.rand_like(like) ** 3,
        lambda like: 1 + 0.01 * torch.randn_like(like),
    ]
    for draw in draws if any(map(_can_vary, tensors_in(first.inputs))) else []:
        torch.manual_seed(SEED - 1)
        try:
            trial = Trial(model, _redrawn(first.inputs, draw))
        except Exception:
            continue
        if trial.is_finite() and [each.shape for each in trial.results] == [
            each.shape for each in first.results
        ]:
            yield trial


def _scale(result: torch.Tensor, earlier: torch.Tensor | None) -> float:
    """How large its values are or, beside an earlier trial's, how much they differ."""
    step = max(result.numel() >> 18, 1) | 1
    values = result.flatten()[::step].double()
    if earlier is not None:
        is_few = result.numel() < FEW_ELEMENTS
        values = values - (earlier.flatten().double() if is_few else values.mean())
    values = values[values.isfinite()]
    return float(values.square().mean().sqrt()) if values.numel() else 0.0


def _is_noise(model: Any, trial: Trial, place: int, scale: float) -> bool:
    """Whether a tiny result is only the reference's own rounding, as the mean of what was just centred is."""
    if scale > TINY or not trial.results[place].is_floating_point():
        return False
    wide = with_tensors(trial.inputs, lambda each: each.double() if each.is_floating_point() else each)
    try:
        exact = Trial(copy.deepcopy(model).double(), wide).results[place]
    except Exception:
        return False
    return _scale(exact - trial.results[place], None) > scale / 500


def _output(
    writer: sheets.Writer, model: Any, trial: Trial, place: int, earlier: Trial | None
) -> dict[str, Any]:
    result = trial.results[place]
    scale = _scale(result, earlier.results[place] if earlier else None)
    is_telling = scale > 0 and not _is_noise(model, trial, place, scale)
    return {**sheets.describe(result), "values": writer.add(result), "scale": scale if is_telling else 0.0}


def _write_trials(writer: sheets.Writer, task: Task, request: dict[str, Any]) -> None:
    model = task.model()
    trials = [Trial(model, task.inputs(number)) for number in range(2 if request["is_thorough"] else 1)]
    first, varied = trials[0], None
    if request["is_thorough"]:
        varied = next(_varied_trials(model, first), None)
        writer.index["weakness"] = _weakness(first, trials[1], request["atol"], request["rtol"])
        trials += [varied] if varied else []
        writer.index["is_constant"] = all(
            all(map(torch.equal, first.results, each.results)) for each in trials[1:]
        )
        writer.index["is_copy"] = all(each.copies_an_input() for each in trials)
        if writer.index["is_copy"]:
            writer.index["weakness"] = None
    records: list[dict[str, Any]] = [
        {"inputs": writer.add_inputs(each.inputs, lambda value: {"whole": writer.add(value)})}
        for each in trials
    ]
    writer.index.update(input_bytes=writer.file.tell(), trials=records, is_random=first.is_random)
    writer.index["changes_inputs"] = any(each.changes_inputs for each in trials)
    for trial, record in zip(trials, records, strict=True):
        record["is_varied"] = trial is varied
        earlier = first if trial is varied else None
        record["outputs"] = [
            _output(writer, model, trial, place, earlier) for place in range(len(trial.results))
        ]


def _independent_rows(
    request: dict[str, Any], inputs: list[Any], results: list[torch.Tensor]
) -> Trial | None:
    """A short batch, if each row of a result comes of that row of the inputs alone."""
    rows = request["rows"]
    if not rows or rows["bytes"] > MOST_ROWS_BYTES or not results:
        return None
    task = Task(request["task"], rows["sizes"])
    model = task.model()
    trial = Trial(model, task.inputs())
    real = {
        id(short): whole.shape
        for short, whole in zip(tensors_in(trial.inputs), tensors_in(inputs), strict=True)
    }
    counts = {
        (len(each), real[id(each)][0]) for each in tensors_in(trial.inputs) if each.shape != real[id(each)]
    }
    counts |= {
        (len(short), len(whole)) if whole.dim() else (0, 0)
        for short, whole in zip(trial.results, results, strict=True)
    }
    if len(counts) > 1 or not all(each.is_contiguous() for each in tensors_in(inputs)):
        return None

    def only(row: slice) -> list[Any]:
        return list(
            with_tensors(trial.inputs, lambda each: each if each.shape == real[id(each)] else each[row])
        )

    for row in slice(0, 1), slice(-1, None):
        alone = Trial(model, only(row))
        for got, want in zip(alone.results, trial.results, strict=True):
            if not torch.allclose(got.double(), want[row].double(), 2e-5, 2e-5):
                return None
    return trial


def _write_outline(writer: sheets.Writer, request: dict[str, Any]) -> None:
    """The real shape, for a sample. Where rows are independent, the first and last few have answers."""
    with Outlining(WHOLE_ELEMENTS):
        task = Task(request["task"])
        inputs = task.inputs()
    try:
        with Outlining(0):
            results = results_in(
                task.model()(
                    *with_tensors(inputs, lambda each: each.to("meta") if each.numel() > 1 else each)
                )
            )
    except Exception:
        results = []
    try:
        rows = _independent_rows(request, inputs, results)
    except Exception:
        rows = None
    given = tensors_in(inputs)
    samples = given
    if rows or any(each.is_meta for each in given):
        samples = tensors_in(rows.inputs if rows else Task(request["task"], request["small_sizes"]).inputs())
    sample_of = {id(whole): sample for whole, sample in zip(given, samples, strict=True)}

    def store(whole: torch.Tensor) -> dict[str, Any]:
        sample = sample_of[id(whole)]
        if rows and sample.shape == whole.shape:
            return {"whole": writer.add(sample)}
        if not rows and not whole.is_meta:
            return {"whole": writer.add(whole)}
        # From the middle, so that an offset which wraps round finds other values than the first rows'.
        flat = sample.flatten()
        record = {"pattern": writer.add(flat[flat.numel() // 3 :][: PERIOD // sample.element_size()])}
        if rows:
            record.update(
                head=writer.add(sample[: len(sample) // 2]), tail=writer.add(sample[len(sample) // 2 :])
            )
        return record

    record: dict[str, Any] = {"inputs": writer.add_inputs(inputs, store)}
    writer.index.update(input_bytes=writer.file.tell(), trials=[record], is_outline=True, has_ends=bool(rows))
    record["outputs"] = [{**sheets.describe(each), "ends": [0, 1]} for each in results]
    for output, short in zip(record["outputs"], rows.results if rows else [], strict=False):
        head = short[: len(short) // 2].numel()
        output.update(values=writer.add(short), ends=[head, short.numel() - head])


def make_sheet(request: dict[str, Any]) -> None:
    with sheets.Writer(request["path"]) as writer:
        if request["is_outline"]:
            _write_outline(writer, request)
        else:
            _write_trials(writer, Task(request["task"], request["sizes"]), request)
