"""Build, run and check Ascend C operators without an NPU.

>>> op = toprope.load("ops/asinh_v2")
>>> y = op(x)  # NumPy in, NumPy out; PyTorch in, PyTorch out
"""

from ._command import prefix, test
from ._judge import judge
from ._native import installation as _installation
from ._operator import Attribute, Operator, Parameter, load
from ._report import (
    Error,
    Finding,
    InputError,
    KernelError,
    KernelWarning,
    Report,
    UnsupportedError,
    last_report,
)

__version__ = _installation()[0]
__all__ = [
    "Attribute",
    "Error",
    "Finding",
    "InputError",
    "KernelError",
    "KernelWarning",
    "Operator",
    "Parameter",
    "Report",
    "UnsupportedError",
    "judge",
    "last_report",
    "load",
    "prefix",
    "test",
]
