"""Prints the coefficients of src/sim/simd/kernels/functions.h, highest power first."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]


def nodes(low: float, high: float) -> Reals:
    return (low + high) / 2 + (high - low) / 2 * np.cos(np.linspace(0, np.pi, 2000))


def fit(name: str, x: Reals, wanted: Reals, sensitivity: Reals, terms: int) -> None:
    """Finds P(x) for `wanted`, with the least largest error times `sensitivity` (Lawson's method)."""
    basis, target = np.vander(x, terms) * sensitivity[:, None], wanted * sensitivity
    weights = np.ones_like(x)
    for _ in range(200):
        root = np.sqrt(weights)
        coefficients = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        error = np.abs(basis @ coefficients - target)
        weights *= error / (weights @ error)
    listed = ", ".join(f"{np.float32(value):.9g}f" for value in coefficients)
    print(f"{name}: {{{listed}}}, relative error {error.max():.1e}")


def fit_near_zero(name: str, function: Callable[[Reals], Reals], x: Reals, terms: int) -> None:
    """For function(x) = x + x^2 P(x)."""
    fit(name, x, (function(x) - x) / x**2, x**2 / function(x), terms)


def fit_erf(border: float) -> None:
    """As x + x P(x^2) up to the border, and as 1 - e^(x P(x) - x) from there."""
    erf, erfc = np.vectorize(math.erf), np.vectorize(math.erfc)
    x = nodes(1e-4, border)
    fit("erf near 0", x**2, erf(x) / x - 1, x / erf(x), 6)
    x = nodes(border, 4)
    fit("erf beyond", x, np.log(erfc(x)) / x + 1, x * erfc(x) / erf(x), 7)


if __name__ == "__main__":
    fit_near_zero("e^x - 1", np.expm1, nodes(-np.log(2) / 2, np.log(2) / 2), 5)
    fit_near_zero("ln(1 + x)", np.log1p, nodes(np.sqrt(0.5) - 1, np.sqrt(2) - 1), 8)
    fit_erf(0.875)
