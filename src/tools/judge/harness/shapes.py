"""Plans ever smaller shapes of a task, for the budget to choose from.

Each step about halves one size, or all that are equal to it, and keeps its remainder by 64, on which a
kernel's tails depend. The batch goes first, since kernels assume least about it, but not at once below a
chip's cores. Sizes that are summed over or that build the model go late. No tensor is computed.
"""

import json
from dataclasses import dataclass
from typing import Any

import sheets
import torch
from large import Outlining
from task import Task, bytes_of, results_in, tensors_in

BATCH, PLAIN, ANY = range(3)
# A size is shrunk in a phase if its kind is at most the phase's, and it stays at least at the floor.
PHASES = [(BATCH, 64), (PLAIN, 1024), (ANY, 1024), (PLAIN, 255), (ANY, 255), (BATCH, 32), (ANY, 63)]
PHASES += [(BATCH, 8), (ANY, 31), (BATCH, 1), (ANY, 15)]
LEAST_WORK = 1 << 17
MOST_TRIES = 120
ROWS_BYTES = 32 << 20
SMALL_ELEMENTS = 256


@dataclass
class Shape:
    sizes: list[int]
    inputs: list[tuple[int, ...]]
    outputs: list[tuple[int, ...]] | None  # None if PyTorch needs values to tell
    init: str
    bytes: int
    work: int

    def record(self) -> dict[str, Any]:
        text = ", ".join(json.dumps(each) for each in self.inputs)
        return {"sizes": self.sizes, "text": text, "bytes": float(self.bytes), "work": float(self.work)}


def measure(path: str, sizes: list[int] | None, has_outputs: bool = True) -> Shape:
    with Outlining(SMALL_ELEMENTS) as mode:
        task = Task(path, sizes)
        model, inputs = task.model(), task.inputs()
        given = tensors_in(inputs)
        mode.work = mode.largest_bytes = 0
        results = results_in(model(*inputs)) if has_outputs else given[:1]
    stored = sum(map(bytes_of, [*given, *model.parameters()]))
    return Shape(
        task.sizes,
        [tuple(each.shape) for each in given],
        [tuple(each.shape) for each in results] if has_outputs else None,
        repr([tuple(each.shape) if hasattr(each, "shape") else each for each in task.init_inputs]),
        stored + max(sum(map(bytes_of, results)), mode.largest_bytes),
        max(mode.work, sum(each.numel() for each in given), 1),
    )


def halve(size: int) -> int:
    if size >= 128 and size % 64:
        return size // 128 * 64 + size % 64
    return size // 2 | size % 2


class Planner:
    def __init__(self, path: str) -> None:
        self.path = path
        self.tries = 0
        try:
            self.real = measure(path, None)
        except Exception:
            self.real = measure(path, None, has_outputs=False)
        self.kinds: dict[tuple[int, ...], int] = {}
        sizes = self.real.sizes
        for size in sorted(set(sizes), reverse=True):
            equal = tuple(place for place, each in enumerate(sizes) if each == size)
            # Without the model's word for it, equal sizes may have to stay equal.
            alone = [self._sort((place,)) for place in equal] if self.real.outputs is not None else [False]
            if not all(alone) and (len(equal) > 1 or self.real.outputs is None):
                self._sort(equal)

    def _change(self, shape: Shape, places: tuple[int, ...], size: int) -> Shape | None:
        self.tries += 1
        sizes = [size if place in places else each for place, each in enumerate(shape.sizes)]
        try:
            smaller = (
                measure(self.path, sizes, shape.outputs is not None) if self.tries < MOST_TRIES else None
            )
        except Exception:
            return None
        return smaller if smaller and smaller.work < shape.work and smaller.bytes < shape.bytes else None

    def _sort(self, places: tuple[int, ...]) -> bool:
        """Finds out what kind of size those places hold. False if it cannot be changed so."""
        real, size = self.real, self.real.sizes[places[0]]
        smaller = self._change(real, places, halve(size))
        if not smaller:
            return False
        before, after = real.inputs + (real.outputs or []), smaller.inputs + (smaller.outputs or [])
        is_batch = [each[1:] for each in before] == [each[1:] for each in after]
        is_batch &= real.inputs[:1] != smaller.inputs[:1]
        if smaller.init != real.init or smaller.inputs == real.inputs or (size < 16 and not is_batch):
            self.kinds[places] = ANY
        elif is_batch:
            self.kinds[places] = BATCH
        else:
            self.kinds[places] = PLAIN if smaller.outputs != real.outputs else ANY
        return True

    def ladder(self) -> list[Shape]:
        shapes = [self.real]
        for kind, floor in PHASES:
            stuck: set[tuple[int, ...]] = set()
            while shapes[-1].work > LEAST_WORK:
                sizes = shapes[-1].sizes
                free = [each for each, own in self.kinds.items() if own <= kind and each not in stuck]
                # The batch has phases of its own.
                free = [each for each in free if kind == BATCH or self.kinds[each] != BATCH or floor > 64]
                free = [each for each in free if floor <= halve(sizes[each[0]]) < sizes[each[0]]]
                if not free:
                    break
                places = max(free, key=lambda each: sizes[each[0]])  # noqa: B023
                if smaller := self._change(shapes[-1], places, halve(sizes[places[0]])):
                    shapes.append(smaller)
                else:
                    stuck.add(places)
        return shapes

    def rows(self) -> Shape | None:
        """The real shape with a short batch."""
        self.tries = 0
        for places in (each for each, kind in self.kinds.items() if kind == BATCH):
            size = self.real.sizes[places[0]]
            count = 2
            while 2 * count < size and 2 * count * self.real.bytes <= ROWS_BYTES * size:
                count *= 2
            if count < size and (shape := self._change(self.real, places, count)):
                return shape
        return None


def warm_up() -> None:
    """PyTorch imports much on the first use of tensors without values, which every later fork then has."""
    square = torch.empty(2, 2, device="meta")
    torch.relu(square @ square).sum(1)


def plan(request: dict[str, Any]) -> None:
    planner = Planner(request["task"])
    shapes, rows = planner.ladder(), planner.rows()
    with sheets.Writer(request["path"]) as writer:
        writer.index.update(shapes=[each.record() for each in shapes], rows=rows and rows.record())
