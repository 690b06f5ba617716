"""Calls remember what inference gave, which must never hand one call another's output shape."""

import numpy as np
from harness import ROOT


def test_each_shape_and_type_gets_its_own_output(package):
    op = package.load(ROOT / "ops/abs")
    for _ in range(2):
        for shape in [(6,), (2, 3), (3, 2), (1, 6), (), (0, 6)]:
            for dtype in (np.float16, np.float32):
                y = op(np.full(shape, -2, dtype))
                assert (y.shape, y.dtype) == (shape, dtype)
                assert (y == 2).all()


def test_a_shape_that_depends_on_values_is_inferred_every_time(package):
    iota = package.load(ROOT / "tests/project/gallery", op="Iota")
    assert [iota(np.array([length])).shape for length in (3, 5, 3)] == [(3,), (5,), (3,)]
