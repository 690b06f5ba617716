"""Seeded random operators whose inputs differ in type and broadcast, and which reduce over any axes."""

import math
import random

from new.random_formulas import COMPARISONS, Writer

FLOATS = ["float32", "float16", "bfloat16"]
INTEGERS = ["int32", "int16", "int8", "uint8", "uint16", "int64", "uint32", "uint64"]
UNARY = [
    "abs({})",
    "-({})",
    "sign({})",
    "relu({})",
    "clip({}, -20, 90)",
    "({} // 7)",
    "({} % -5)",
    "square({})",
]
PAIRED = ["({} + {})", "({} - {})", "({} * {})", "min({}, {})", "max({}, {})", "({} // {})", "({} % {})"]
LENGTHS = [2, 3, 7, 16, 33, 64, 100, 257, 600, 1031, 9001]
MOST_ELEMENTS = 150_000


def condition(chance, names):
    return f"{chance.choice(names)} {chance.choice(COMPARISONS)} {chance.choice([*names, '0', '2'])}"


def integer_value(chance, names, reduces, depth):
    def inner():
        return integer_value(chance, names, reduces, depth - 1)

    kind = chance.random()
    if depth == 0:
        return chance.choice(names)
    if kind < 0.15:
        return f"where({condition(chance, names)}, {inner()}, {inner()})"
    if kind < 0.4 and reduces:
        return f"{chance.choice(['sum', 'max', 'min'])}({inner()})"
    form = chance.choice(UNARY if kind < 0.6 else PAIRED)
    return form.format(*(inner() for _ in range(form.count("{}"))))


def float_statements(seed, names, reduces):
    writer = Writer(seed)
    writer.inputs, writer.reduces = names, reduces
    statements = [f"y = {writer.value(3)} + alpha * ({' + '.join(names)})"]
    if reduces:
        form = writer.random.choice(["mean({})", "max({})", "sum(sigmoid({}))"])
        statements.append("total = " + form.format(f"{writer.value(1)} + {writer.random.choice(names)}"))
    return statements


def shape_options(chance, names, rank):
    """Three shapes, in each of which an input lacks the same axes. Some axis of each is long."""
    has = {name: [chance.random() < 0.65 for _ in range(chance.randint(1, rank))] for name in names}
    has[chance.choice(names)] = [chance.random() < 0.9 for _ in range(rank)]
    options = []
    for _ in range(3):
        whole = chance.choices(LENGTHS, k=rank)
        while math.prod(whole) > MOST_ELEMENTS:
            whole[chance.randrange(rank)] = chance.choice(LENGTHS[:5])
        for name, axes in has.items():
            own = [
                length if is_there else 1 for length, is_there in zip(whole[-len(axes) :], axes, strict=True)
            ]
            options += ["--shape", f"{name}={own}"]
    return options


def mixed_operator(seed):
    """Gives a formula and its other options for `toprope new`, and then its shapes."""
    chance = random.Random(seed)
    names, rank = ["x", "z", "w"][: chance.randint(2, 3)], chance.randint(1, 4)
    reduces, is_integer = chance.random() < 0.7, seed % 4 == 3
    if is_integer:
        types = {name: chance.choice(INTEGERS) for name in names} | {"y": chance.choice(["int32", *INTEGERS])}
        statements = [f"y = {integer_value(chance, names, reduces, 2)} + {' - '.join(names)}"]
        options = []
    else:
        types = {name: chance.choice([*FLOATS * 2, *INTEGERS, "bool"]) for name in names}
        types |= {"x": chance.choice(FLOATS), "y": chance.choice(FLOATS)}
        statements = float_statements(seed, names, reduces)
        options = ["--attr", "alpha=0.625", "--range=-3,3"]
    if chance.random() < 0.3:
        statements.append(f"flag = {condition(chance, names)}")
    axes = [
        chance.choice([axis, axis - rank]) for axis in chance.sample(range(rank), chance.randint(1, rank))
    ]
    options += [f"--dtype={name}={dtype}" for name, dtype in types.items()]
    options.append("--axes=" + ",".join(map(str, axes)))
    return "; ".join(statements), options, shape_options(chance, names, rank)
