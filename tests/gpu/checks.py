"""The GPU back end's checks. Each takes the `Toprope` of harness.py, and runs on a GPU or on simulator/.

test_gpu.py gives them to pytest. Run as a script, this file needs no more than NumPy, for a machine with a
GPU where nothing can be installed.
"""

import importlib.util
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from harness import BUILD, ROOT, Toprope, line_of, run

HERE = ROOT / "tests/gpu"
PROJECT = HERE / "instructions"
HAS_GPU = (
    bool(shutil.which("nvidia-smi"))
    and not subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode
)
CORES = 40 if HAS_GPU else 5
OPERATORS = ["abs", "add", "asinh_v2", "matmul", "sigmoid", "silu", "sinh", "tanh"]
MODEL_SHAPES = {
    "add_rms_norm": ["x=3,1000", "residual=3,1000", "gamma=1000"],
    "embedding": ["table=1000,7168", "ids=3"],
    "moe_gate": ["logits=9,256"],
    "flash_attention": ["q=1,70,128", "k=1,150,128", "v=1,150,128"],
}
# In the order of the kernel's tiling keys.
GROUPS = [
    *("copies", "counted", "masked", "casts", "selects", "reductions", "scalars", "between_cores", "maths"),
    *("chains", "rearrangements", "sorts", "rows"),
]
FAULTS = {
    "queue": (100, "// empty"),
    "global-bounds": (101, "// past the end"),
    "crash": (103, "ascendc_assert(count"),
}
CHECKS = {}


def perform(function, arguments, toprope):
    """The simulator's log shows that the CPU did not stand in."""
    log = toprope.folder / "simulator.log"
    if not HAS_GPU:
        toprope.env["GPU_SIMULATOR_LOG"] = str(log)
    function(toprope, **arguments)
    assert HAS_GPU or "launch" in log.read_text()


def check(when=True, **choices):
    """Registers the function once for each combination of its arguments."""

    def register(function):
        for values in itertools.product(*choices.values()) if when else ():
            arguments = dict(zip(choices, values, strict=True))
            CHECKS["-".join([function.__name__, *values])] = partial(perform, function, arguments)
        return function

    return register


def build_simulator(folder):
    """Returns the variables under which programs take it for NVIDIA's driver."""
    headers = Path(shutil.which("nvcc")).resolve().parent.parent / "include"
    flags = [
        "-std=c++17",
        "-O2",
        "-frounding-math",
        "-shared",
        "-fPIC",
        "-fno-semantic-interposition",
        "-Wl,-Bsymbolic",
    ]
    library, draft = folder / "libcuda.so.1", folder / f"draft-{os.getpid()}"
    if not library.exists():
        folder.mkdir(parents=True, exist_ok=True)
        sources = sorted((HERE / "simulator").glob("*.cpp"))
        subprocess.run(["g++", *flags, "-isystem", headers, *sources, "-o", draft], check=True)
        draft.rename(library)
    return {
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")]))
    }


def run_beside(toprope, *command):
    """In the folder and the environment of its commands."""
    env = {**toprope.env, "PYTHONPATH": str(BUILD / "python")}
    return run(*command, cwd=toprope.folder, env=env, timeout=600)


def exercise(toprope, device, dtype, key, status=0):
    np.save(toprope.folder / "x.npy", np.random.default_rng(key).uniform(-4, 4, (CORES, 16384)).astype(dtype))
    arguments = ["x=x.npy", f"y={device}.npy", "--attr", f"group={key}", "--device", device]
    return toprope("call", PROJECT, *arguments, status=status, report=True)


@check(group=GROUPS, dtype=["float32", "float16"])
def instructions_match_the_cpu(toprope, group, dtype):
    results = {device: exercise(toprope, device, dtype, GROUPS.index(group)) for device in ("cpu", "cuda")}
    cpu, gpu = (np.load(toprope.folder / f"{device}.npy") for device in results)
    assert not np.array_equal(cpu, np.load(toprope.folder / "x.npy"))
    eps = np.finfo(dtype).eps
    if group == "maths":  # the two maths libraries may differ in the last places
        np.testing.assert_allclose(gpu, cpu, rtol=8 * eps, atol=eps)
    elif group == "rows":  # and so may two orders of a sum, whose terms can be larger than it is
        np.testing.assert_allclose(gpu, cpu, rtol=8 * eps, atol=8 * eps)
    else:  # as bytes, since the buffer may hold other types
        np.testing.assert_array_equal(gpu.view(np.uint8), cpu.view(np.uint8))
    if group == "scalars":
        assert results["cuda"].stdout.count(f"core 3 of {CORES}: value 2.0\n") == 1


@check(rule=FAULTS)
def instructions_that_fault_name_their_core_and_line(toprope, rule):
    key, source = FAULTS[rule]
    [finding] = exercise(toprope, "cuda", "float32", key, status=1).findings(rule)
    assert (finding["core"], finding["line"]) == (2, line_of(PROJECT / "op_kernel/instructions.cpp", source))


@check()
def instructions_that_are_unsupported_are_named(toprope):
    assert "on int4" in exercise(toprope, "cuda", "float32", 102, status=3).output
    assert "read outside the launch's tensors" in exercise(toprope, "cuda", "float32", 104, status=3).output


@check()
def buffers_beyond_shared_memory_are_refused_with_both_sizes(toprope):
    project = toprope.copy("tests/gpu/instructions")
    (project / "op_kernel/instructions.cpp").write_text(
        '#include "kernel_operator.h"\n'
        'extern "C" __global__ __aicore__ void instructions(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR) {\n'
        "    AscendC::TPipe pipe;\n    AscendC::TBuf<> buffer;\n    pipe.InitBuffer(buffer, 250000);\n}\n"
    )
    np.save(toprope.folder / "x.npy", np.zeros((1, 8), np.float32))
    arguments = ["x=x.npy", "y=y.npy", "--attr", "group=0", "--device", "cuda", "--soc", "Ascend310P3"]
    output = toprope("call", project, *arguments, status=3).output
    assert "need 250016 bytes" in output and "bytes of shared memory" in output, output


def shapes_for(operator):
    if operator == "matmul":
        return {"a": [130, 200], "b": [200, 136], "bias": [136]}
    return {name: [70001] for name in (["x", "y"] if operator == "add" else ["x"])}


@check(operator=OPERATORS)
def operators_pass_their_cases(toprope, operator):
    """All of them on a GPU, and one shape on the simulator."""
    shapes = [f"--shape={name}={','.join(map(str, shape))}" for name, shape in shapes_for(operator).items()]
    for soc in ("Ascend910B1", "gpu"):
        options = ["--device", "cuda", "--soc", soc, *([] if HAS_GPU else shapes)]
        assert toprope("test", ROOT / "ops" / operator, *options, report=True).report["cases"]


@check(operator=MODEL_SHAPES)
def operators_of_models_pass_their_cases(toprope, operator):
    shapes = [] if HAS_GPU else [f"--shape={shape}" for shape in MODEL_SHAPES[operator]]
    soc = "Ascend910B1" if operator == "add_rms_norm" else "gpu"  # its rows need the chip's Unified Buffer
    options = ["--device", "cuda", "--soc", soc, *shapes]
    assert toprope("test", ROOT / "ops" / operator, *options, report=True).report["cases"]


@check(HAS_GPU, operator=OPERATORS, tool=["memcheck", "racecheck"])
def operators_are_clean_under_compute_sanitizer(toprope, operator, tool):
    inputs, output = shapes_for(operator), {"add": "z", "matmul": "c"}.get(operator, "y")
    sanitizer = ["compute-sanitizer", "--tool", tool, "--target-processes", "all", "--error-exitcode", "9"]
    command = [BUILD / "bin/toprope", "call", ROOT / "ops" / operator, "--device", "cuda", "--soc", "gpu"]
    for dtype in ["float16"] if operator == "matmul" else ["float16", "float32"]:
        for name, shape in inputs.items():
            np.save(toprope.folder / f"{name}.npy", np.ones(shape, "float32" if name == "bias" else dtype))
        tensors = [f"{name}={name}.npy" for name in [*inputs, output]]
        run_beside(toprope, *command, *tensors)  # builds it
        assert "SUMMARY: 0 " in run_beside(toprope, *sanitizer, *command, *tensors)


@check()
def operators_are_timed_on_the_gpu(toprope):
    options = ["--device", "cuda", "--dtype", "float32", "--shape", "4096", "--seconds", "0.01"]
    [case] = toprope("bench", ROOT / "ops/abs", *options, report=True).report["cases"]
    assert case["bench"]["calls"] >= 3


@check()
def programs_use_streams_events_and_pointers(toprope):
    source = HERE / "programs/streams.asc"
    toprope("cc", "--device", "cuda", source, "-o", "streams")
    assert run_beside(toprope, "./streams") == "all is well\n"
    assert toprope("exec", "--device", "cpu", "--check", "./streams").stdout == "all is well\n"
    [finding] = toprope("exec", "./streams", "overrun", status=1, report=True).findings("global-bounds")
    assert finding["line"] == line_of(source, "// the store")


@check()
def programs_multiply_matrices(toprope):
    toprope("cc", "--device", "cuda", HERE / "programs/products.asc", "-o", "products")
    assert run_beside(toprope, "./products").endswith("all is well\n")


@check(shutil.which("cmake"), example=["add_kernel_launch", "single_file"])
def programs_run_by_their_own_scripts(toprope, example):
    assert toprope("run", ROOT / "examples" / example, "--device", "cuda", report=True).report["launches"]


@check()
def programs_call_aclnn(toprope):
    project, client = toprope.copy("ops/asinh_v2"), toprope.copy("examples/aclnn_client")
    script = f"./build.sh && build/custom_opp_*.run --quiet && {client}/run.sh"
    assert toprope("exec", "--device", "cuda", "--", "bash", "-c", script, cwd=project).stdout.endswith(
        "test pass\n"
    )


@check()
def tensors_on_the_gpu_are_used_where_they_are(toprope):
    run_beside(toprope, sys.executable, HERE / "driver_tensors.py")


@check(HAS_GPU and importlib.util.find_spec("torch"))
def tensors_of_pytorch_keep_to_its_streams(toprope):
    run_beside(toprope, sys.executable, HERE / "pytorch_tensors.py")


def main(prefixes):
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        folder = Path(name)
        variables = {} if HAS_GPU else build_simulator(folder / "simulator")

        def passes(name):
            (folder / name).mkdir()
            toprope, start, failure = Toprope(folder / name, folder / "cache"), time.monotonic(), ""
            toprope.env.update(variables)
            try:
                CHECKS[name](toprope)
            except Exception:
                failure = traceback.format_exc()
            print(
                f"{'FAIL' if failure else 'pass'}  {name} ({time.monotonic() - start:.0f} s)\n{failure}",
                end="",
                flush=True,
            )
            return not failure

        results = list(pool.map(passes, [name for name in CHECKS if name.startswith(tuple(prefixes) or "")]))
    print(f"{sum(results)} of {len(results)} checks passed on {'the GPU' if HAS_GPU else 'the simulator'}")
    return not (results and all(results))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
