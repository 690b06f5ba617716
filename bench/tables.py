"""Each suite's rows as Markdown, by the function of the suite's name.

A ratio above 1 is a win for Toprope, and a loss is in bold.
"""

import statistics
from collections.abc import Callable, Iterable, Sequence

from suites import LARGE, SIZES, Row


def _table(header: Sequence[str], lines: Iterable[Sequence[str]], text_columns: int = 2) -> str:
    rule = ["---" if column < text_columns else "---:" for column in range(len(header))]
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, rule, *lines))


def _size(size: int) -> str:
    return f"2^{size.bit_length() - 1}" if size.bit_count() == 1 else f"{size:,}"


def _rate(row: Row, rival: str) -> str:
    return f"{row.size / row.figures[rival] / 1e9:.2f}"


def speedup(row: Row, rival: str, ours: str = "Toprope") -> float:
    return row.figures[rival] / row.figures[ours]


def _ratio(value: float) -> str:
    text = f"{value:.2f}" if value < 10 else f"{value:.1f}"
    return f"**{text}**" if float(text) < 1 else text


def _mean_speedup(rows: list[Row], size: int) -> str:
    return _ratio(statistics.geometric_mean(speedup(row, "PyTorch") for row in rows if row.size == size))


def operators(rows: list[Row]) -> str:
    large = [row for row in rows if row.size == LARGE]
    rivals, peers = list(large[0].figures), list(large[0].figures)[1:]
    lines = [
        [
            row.name,
            row.dtype,
            *(_rate(row, rival) for rival in rivals),
            *(_ratio(speedup(row, peer)) for peer in peers),
        ]
        for row in large
    ]
    by_size = [
        [row.name, row.dtype]
        + [
            _ratio(speedup(each, "PyTorch"))
            for each in rows
            if (each.name, each.dtype) == (row.name, row.dtype)
        ]
        for row in large
    ]
    by_size.append(["geometric mean", "", *(_mean_speedup(rows, size) for size in SIZES)])
    smallest = [row for row in rows if row.size == SIZES[0]]
    call = {rival: statistics.median(row.figures[rival] for row in smallest) * 1e6 for rival in rivals}
    return "\n\n".join(
        [
            f"At {_size(LARGE)} elements, in G elements/s and as Toprope's speed over each peer's:",
            _table(["operator", "type", *rivals, *(f"÷ {peer}" for peer in peers)], lines),
            "Toprope's speed over PyTorch's, by the number of elements:",
            _table(["operator", "type", *map(_size, SIZES)], by_size),
            f"A call on {_size(SIZES[0])} elements typically takes {call['Toprope']:.1f} µs, "
            f"and {call['PyTorch']:.1f} µs in PyTorch.",
        ]
    )


def _milliseconds(row: Row, rival: str) -> str:
    return f"{row.figures[rival] * 1e3:.1f}"


def _cost(row: Row) -> str:
    return f"{speedup(row, 'checked'):.1f}"


def models(rows: list[Row]) -> str:
    lines = [
        [
            row.name,
            row.dtype,
            *(_milliseconds(row, rival) for rival in ("Toprope", "PyTorch")),
            _ratio(speedup(row, "PyTorch")),
            _milliseconds(row, "checked"),
            _cost(row),
        ]
        for row in rows
    ]
    lines.append(["geometric mean", "", "", "", _mean_speedup(rows, rows[0].size), "", ""])
    header = ["operator", "size", "Toprope, ms", "PyTorch, ms", "ratio", "checked, ms", "÷ unchecked"]
    return _table(header, lines)


def checks(rows: list[Row]) -> str:
    sizes, types = sorted({row.size for row in rows}), sorted({row.dtype for row in rows})
    header = ["operator", *(f"{dtype}, {_size(size)}" for dtype in types for size in sizes)]
    names = dict.fromkeys(row.name for row in rows)
    return _table(header, [[name, *(_cost(row) for row in rows if row.name == name)] for name in names], 1)


def first_checks(rows: list[Row]) -> str:
    return _table(
        ["operator", "size", "first checked call ÷ unchecked"],
        [[row.name, row.dtype, _cost(row)] for row in rows],
    )


def checked_scaling(rows: list[Row]) -> str:
    header = ["operator", "size", f"{rows[0].size} threads ÷ 1", "time ÷ a tenth's", "MiB", "MiB ÷ a tenth's"]
    lines = [
        [
            row.name,
            row.dtype,
            _ratio(speedup(row, "one thread", "large")),
            f"{speedup(row, 'large', 'small'):.1f}",
            f"{row.figures['large bytes'] / 2**20:.1f}",
            f"{speedup(row, 'large bytes', 'small bytes'):.1f}",
        ]
        for row in rows
    ]
    return _table(header, lines)


def matmul(rows: list[Row]) -> str:
    lines = [[_rate(row, "Toprope"), _rate(row, "PyTorch"), _ratio(speedup(row, "PyTorch"))] for row in rows]
    return _table(["Toprope, GFLOP/s", "PyTorch, GFLOP/s", "ratio"], lines, text_columns=0)


def kernels(rows: list[Row]) -> str:
    lines = []
    for row in rows:
        ours, peer = row.figures
        lines.append(
            [row.name, row.dtype, peer, _rate(row, ours), _rate(row, peer), _ratio(speedup(row, peer))]
        )
    return _table(["kernel", "type", "peer", "G elements/s", "the peer's", "ratio"], lines, text_columns=3)


def chip_950(rows: list[Row]) -> str:
    header = ["kernel", "Toprope, ms", "peer, ms", "÷ peer", "checked, ms", "÷ unchecked"]
    lines = [
        [
            row.name,
            *(_milliseconds(row, rival) for rival in ("Toprope", "peer")),
            f"{speedup(row, 'Toprope', 'peer'):.1f}",
            _milliseconds(row, "checked"),
            _cost(row),
        ]
        for row in rows
    ]
    return _table(header, lines, text_columns=1)


def _against_first(rows: list[Row], title: Callable[[str], str]) -> str:
    first, *others = rows[0].figures
    header = [
        "operator",
        "type",
        f"{title(first)}, G elements/s",
        *(f"{title(each)}, ratio" for each in others),
    ]
    lines = [
        [row.name, row.dtype, _rate(row, first), *(_ratio(speedup(row, first, each)) for each in others)]
        for row in rows
    ]
    return _table(header, lines)


def instruction_sets(rows: list[Row]) -> str:
    return _against_first(rows, str)


def scaling(rows: list[Row]) -> str:
    return _against_first(rows, lambda count: "1 thread" if count == "1" else f"{count} threads")


def memory(rows: list[Row]) -> str:
    lines = [
        [_size(row.size), f"{row.size * 8 / 2**20:,.0f}", f"{row.figures['bytes'] / 2**20:.1f}"]
        for row in rows
    ]
    return _table(["elements", "tensors, MiB", "beyond them, MiB"], lines, text_columns=1)
