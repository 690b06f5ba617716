"""Calls operators on tensors and a stream that come straight from the driver, so that the simulator will do.

They pose as PyTorch's, as far as the package looks. pytorch_tensors.py uses the real ones.
"""

import ctypes
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import toprope

ROOT = Path(__file__).resolve().parent.parent.parent
GALLERY = ROOT / "tests/project/gallery"
CUDA_DEVICE_TYPE, NON_BLOCKING = 2, 1
driver = ctypes.CDLL("libcuda.so.1")
context, stream = ctypes.c_void_p(), ctypes.c_void_p()


def cuda(name, *arguments):
    words = [ctypes.c_size_t(each) if isinstance(each, int) else each for each in arguments]
    assert getattr(driver, name)(*words) == 0, name


class Tensor:
    """A copy on the GPU of the array, or of every `step`th element of it."""

    is_cuda, requires_grad = True, False
    is_neg = is_conj = staticmethod(lambda: False)
    get_device = staticmethod(lambda: 0)

    def __init__(self, array, step=1):
        self.array, self.step, self.address = np.array(array), step, ctypes.c_void_p()
        cuda("cuMemAlloc_v2", ctypes.byref(self.address), self.array.nbytes)
        cuda("cuMemcpyAsync", self.address, self.array.ctypes.data, self.array.nbytes, stream)

    def read(self):
        cuda("cuMemcpyAsync", self.array.ctypes.data, self.address, self.array.nbytes, stream)
        cuda("cuStreamSynchronize", stream)
        return self.array[:: self.step]

    def capsule(self):
        """NumPy's own, with its first two fields changed: the address and the device."""
        capsule = self.array[:: self.step].__dlpack__()
        pointer_of = ctypes.pythonapi.PyCapsule_GetPointer
        pointer_of.restype = ctypes.POINTER(ctypes.c_size_t)
        fields = pointer_of(ctypes.py_object(capsule), b"dltensor")
        fields[0], fields[1] = self.address.value, CUDA_DEVICE_TYPE
        return capsule


def pose_as_pytorch():
    current_stream = SimpleNamespace(synchronize=lambda: cuda("cuStreamSynchronize", stream))
    sys.modules["torch"] = SimpleNamespace(
        Tensor=Tensor,
        utils=SimpleNamespace(dlpack=SimpleNamespace(to_dlpack=Tensor.capsule)),
        autograd=SimpleNamespace(graph=SimpleNamespace(increment_version=id)),
        cuda=SimpleNamespace(is_initialized=lambda: True, current_stream=lambda: current_stream),
        _C=SimpleNamespace(_cuda_getCurrentRawStream=lambda _: stream.value),
    )


def a_repeated_call_is_one_launch_and_no_wait(absolute, values):
    x, y = Tensor(values), Tensor(np.zeros_like(values))
    absolute(x, out=y)
    log = Path(os.environ.get("GPU_SIMULATOR_LOG", os.devnull))
    x, y = Tensor(values * 2), Tensor(np.zeros_like(values))
    before = len(log.read_text())
    absolute(x, out=y)
    if before:
        [line] = log.read_text()[before:].splitlines()
        assert line.split()[::4] == ["launch", hex(stream.value)], line
    np.testing.assert_array_equal(y.read(), abs(values * 2))


def views_and_wrong_sizes(absolute, values):
    y = Tensor(np.ones_like(values), 2)
    absolute(Tensor(values, 2), out=y)
    np.testing.assert_array_equal(y.read(), abs(values[::2]))
    assert (y.array[1::2] == 1).all()
    try:
        absolute(Tensor(values), out=Tensor(values[:100]))
    except toprope.InputError as error:
        assert "has the shape" in str(error), error
    else:
        raise AssertionError("an output that is too small was taken")


def lists_values_and_initial_values(values):
    def load(name):
        return toprope.load(GALLERY, op=name, device="cuda", suppress="unsupported-on-soc")

    x, total = Tensor(values), Tensor(np.zeros_like(values))
    load("SumList")([x, x], values, out=(total, Tensor(np.zeros(len(values), np.int32))))
    np.testing.assert_array_equal(total.read(), values + values + values)
    echoed = Tensor(np.zeros(11, np.float32))
    load("Echo")(Tensor([5]), integer=-3, out=echoed)
    assert echoed.read().tolist() == [-3, 0.5, 1, 65, 1, 2, 3, 1.25, 2, 5, 9]


if __name__ == "__main__":
    cuda("cuInit", 0)
    cuda("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    cuda("cuCtxSetCurrent", context)
    cuda("cuStreamCreate", ctypes.byref(stream), NON_BLOCKING)
    pose_as_pytorch()
    numbers = np.random.default_rng(0).uniform(-9, 9, 9001).astype(np.float32)
    operator = toprope.load(ROOT / "ops/abs", device="cuda", soc="gpu")
    a_repeated_call_is_one_launch_and_no_wait(operator, numbers)
    views_and_wrong_sizes(operator, numbers)
    lists_values_and_initial_values(numbers[:8])
