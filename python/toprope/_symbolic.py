"""Gives output shapes for symbolic input lengths, when inference is C++ that takes only numbers.

It is run at a spread of lengths, and each output length is fitted to `(a * term + b) // divisor`, where a
term is a product of neighbouring input lengths or a sum of one axis over the inputs. If one does not fit, the
lengths are fixed at their present values.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

Shapes = Sequence[Sequence[Any]]  # a length is an int or a torch.SymInt
Inference = Callable[[Shapes], Shapes | None]  # None for inputs that the operator refuses
Values = dict[int, int]  # each symbol, known by its present value, and the value that it is tried at

_MAX_DIVISOR = 8
_FEWEST_TRIALS = 4


def _present(length: Any) -> int:
    hint = None if isinstance(length, int) else length.node.hint
    return int(length if hint is None else hint)  # int() of a symbol fixes it


def _trial_values(present: int) -> list[int]:
    """Every remainder of every divisor, and lengths far enough apart to show a clamp."""
    near = range(present + 1, present + _MAX_DIVISOR + 1)
    return sorted({2, 3, *near, *(present * factor for factor in (2, 3, 64, 4099))} - {present})


def _terms(shapes: Shapes) -> Iterator[Any]:
    yield from (length for shape in shapes for length in shape)
    for shape in shapes:
        for start in range(len(shape)):
            yield from (math.prod(shape[start:end]) for end in range(start + 2, len(shape) + 1))
    for axis in range(max(map(len, shapes))):
        yield sum(shape[axis] for shape in shapes if axis < len(shape))


def _fit(term: Any, points: list[tuple[int, int]]) -> Any:
    """The length as an expression of `term`, given pairs of their values; or None."""
    (low, at_low), (high, at_high) = min(points), max(points)
    for divisor in range(1, _MAX_DIVISOR + 1) if high > low else ():
        slope = round(divisor * (at_high - at_low) / (high - low))
        offsets = [divisor * length - slope * value for value, length in points]
        if max(offsets) - min(offsets) < divisor:
            scaled = slope * term + max(offsets)
            return scaled // divisor if divisor > 1 else scaled
    return None


def _unify(shapes: Shapes) -> dict[int, Any]:
    """Lengths that are equal now are held to stay so, as a product's inner lengths must."""
    symbols: dict[int, Any] = {}
    for length in (length for shape in shapes for length in shape if not isinstance(length, int)):
        bool(symbols.setdefault(_present(length), length) == length)  # asking records the condition
    return symbols


def _run_trials(infer: Inference, shapes: Shapes) -> list[tuple[Shapes, Shapes]]:
    """Inputs and their outputs, the present ones first. Fixes each symbol that can hardly vary."""

    def attempt(values: Values) -> list[tuple[Shapes, Shapes]]:
        inputs = [
            [each if isinstance(each, int) else values.get(_present(each), _present(each)) for each in shape]
            for shape in shapes
        ]
        outputs = infer(inputs)
        return [] if outputs is None else [(inputs, outputs)]

    trials = attempt({})
    together: Values = {}
    for present, symbol in _unify(shapes).items():
        accepted = {value: found for value in _trial_values(present) if (found := attempt({present: value}))}
        if len(accepted) < _FEWEST_TRIALS:
            int(symbol)
        else:
            trials += [trial for found in accepted.values() for trial in found]
            together[present] = list(accepted)[-3]
    return trials + attempt(together)


def _fit_all(shapes: Shapes, trials: list[tuple[Shapes, Shapes]]) -> Shapes | None:
    if len({tuple(map(len, outputs)) for _, outputs in trials}) != 1:
        return None
    terms = list(zip(_terms(shapes), *(_terms(inputs) for inputs, _ in trials), strict=True))

    def fit_length(lengths: Sequence[int]) -> Any:
        if len(set(lengths)) == 1:
            return lengths[0]
        fits = (_fit(term, list(zip(values, lengths, strict=True))) for term, *values in terms)
        return next((each for each in fits if each is not None), None)

    by_output = zip(*(outputs for _, outputs in trials), strict=True)
    fitted = [[fit_length(lengths) for lengths in zip(*own, strict=True)] for own in by_output]
    return None if any(length is None for shape in fitted for length in shape) else fitted


def present_shapes(shapes: Shapes) -> Shapes:
    return [[_present(length) for length in shape] for shape in shapes]


def output_shapes(infer: Inference, shapes: Shapes) -> Shapes:
    """The operator must accept the present lengths."""
    trials = _run_trials(infer, shapes)
    fitted = _fit_all(shapes, trials) if shapes else None
    if fitted is None:
        for length in (length for shape in shapes for length in shape):
            int(length)
    return trials[0][1] if fitted is None else fitted
