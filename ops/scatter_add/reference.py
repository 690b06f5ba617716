import numpy as np
from numpy.typing import NDArray


def reference(
    base: NDArray[np.number], ids: NDArray[np.integer], updates: NDArray[np.number]
) -> NDArray[np.number]:
    y = base.copy()
    np.add.at(y, ids, updates)
    return y
