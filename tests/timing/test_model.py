"""The model against the two published runs, and the directions in which it must respond."""

from itertools import pairwise

import pytest
from harness import ROOT, edit, line_of
from timing import habit
from timing.naive import estimate, launch, profile

# On an Ascend910B4, over 80 x 2^20 halves on 8 cores with one buffer; docs/fidelity.md has the source.
PUBLISHED = {
    "A": ({"tile": 2048, "adds": 1}, 2049.78, {"V": 211, "MTE2": 1766, "MTE3": 817}),
    "B": ({"tile": 20480, "adds": 8}, 1378.09, {"V": 844.04, "MTE2": 509, "MTE3": 204}),
}


def falls(times):
    return all(later < earlier for earlier, later in pairwise(times))


@pytest.mark.parametrize("run", PUBLISHED)
def test_published_runs_are_met_in_total_and_by_pipe(toprope, run):
    tiling, task_us, busy_us = PUBLISHED[run]
    result = launch(toprope, shape=80 * 2**20, cores=8, buffers=1, **tiling)
    assert result["estimated_us"] == pytest.approx(task_us, rel=0.10)
    pipes = result["profile"]["cores"][0]["pipes"]
    assert {name: pipes[name]["busy_us"] for name in busy_us} == pytest.approx(busy_us, rel=0.25)


def test_double_buffering_helps_a_balanced_kernel(toprope):
    single, double = (estimate(toprope, tile=8192, adds=5, buffers=buffers) for buffers in (1, 2))
    assert double < 0.6 * single


def test_larger_tiles_help_until_memory_runs_out(toprope):
    assert falls([estimate(toprope, tile=tile) for tile in (128, 512, 2048, 8192, 32768)])
    assert profile(toprope, tile=32768 + 16, status=1).findings("capacity")


def test_more_cores_help_until_bandwidth_runs_out(toprope):
    launches = [launch(toprope, shape=5 * 2**22, tile=8192, buffers=2, cores=n) for n in (1, 2, 4, 8, 20, 40)]
    times = [each["estimated_us"] for each in launches]
    assert times[0] / times[2] > 3.5
    assert falls(times[:5])
    assert times[5] == pytest.approx(times[4], rel=0.05)
    assert 0.9 < launches[5]["profile"]["limits"]["memory"]["share"] <= 1


def test_a_tiny_input_is_fastest_on_few_cores(toprope):
    assert falls([estimate(toprope, shape="1,512", cores=cores) for cores in (32, 16, 8, 4)])


def test_blocks_beyond_the_cores_wait_their_turn(toprope):
    one_turn, two_turns = (estimate(toprope, shape=cores * 2**14, cores=cores) for cores in (40, 41))
    assert two_turns / one_turn == pytest.approx(2, rel=0.1)


def test_estimates_do_not_depend_on_the_threads(toprope):
    one, many = (launch(toprope, "--threads", threads, cores=32, tile=1024) for threads in (1, 4))
    assert one == many


@pytest.mark.parametrize(("elements", "least", "most"), [(64 * 256 * 384, 2.2, 3), (2**27, 1, 1.05)])
def test_a_warm_cache_helps_only_what_fits_in_it(toprope, elements, least, most):
    add = ["profile", ROOT / "ops/add", "--shape", elements, "--dtype", "float16", "--soc", "Ascend910B4"]
    cold, warm = (
        toprope(*add, "--l2", start, report=True).report["launches"][0]["estimated_us"]
        for start in ("cold", "warm")
    )
    assert least <= cold / warm <= most


def test_the_cache_goes_by_the_order_of_access_over_all_cores(toprope):
    def hits(name, block):
        return habit.launch(toprope, name, shape=40 * 2**21, n=block)["profile"]["l2"]["hit_share"]

    # Each core's 4 MiB would fit, but not those of all 40.
    assert hits("SWEEPS", 2**20) < 0.05
    assert hits("SWEEPS", 2**18) == pytest.approx(7 / 8, abs=0.02)
    assert hits("UNCACHED_SWEEPS", 2**18) == 0


def test_copies_that_start_within_a_line_are_slower(toprope):
    aligned, by_block, by_element = (
        habit.estimate(toprope, "SHIFTED", "--l2", "warm", cores=1, n=shift) for shift in (128, 32, 1)
    )
    assert 1.1 * aligned < by_block < by_element < aligned / 0.69


def test_a_kernels_own_arithmetic_and_pointers_take_time(toprope):
    short, long = (habit.estimate(toprope, "ARITHMETIC", n=steps) for steps in (1000, 2000))
    assert 5 < (long - short) * 1650 / 1000 < 100  # cycles for a step
    costliest = habit.launch(toprope, "POINTER_SUM")["profile"]["lines"][0]
    assert (costliest["call"], costliest["calls"]) == ("a load through a pointer", 40 * 2**14)
    assert costliest["line"] == line_of(habit.KERNEL, "sum += values[i]")


def test_independent_loads_overlap(toprope):
    in_turn, together = (
        habit.estimate(toprope, name, shape=2**22, cores=1) for name in ("SCALAR_COLUMNS", "UNROLLED_COLUMNS")
    )
    assert together < in_turn / 2


def test_checks_do_not_change_an_estimate(toprope):
    plain, checked = (
        habit.launch(toprope, "POINTER_SUM", *flag, shape=2560)
        for flag in ([], ["--check", "--suppress", "unwritten-output"])
    )
    assert plain["estimated_us"] == checked["estimated_us"]


def test_large_blocks_of_float32_keep_the_cube_at_its_peak_unless_rows_are_too_long(toprope):
    project = habit.product(toprope, float32=True)
    edit(project / "op_host/matmul_custom.cpp", "SetDim(platform.GetCoreNumAic())", "SetDim(1)")

    def share_of_peak(k):
        peak_us = 256 * 256 * k / 1024 / 1850
        return peak_us / habit.product_launch(toprope, project, 256, 256, k, "--l2", "warm")["estimated_us"]

    assert 0.97 < share_of_peak(2**15) < 1
    assert share_of_peak(2**16) < 0.25


def test_a_product_is_faster_in_the_mdl_template_and_starts_late_from_vector_cores(toprope):
    project = habit.product(toprope)
    kernel = project / "op_kernel/matmul_custom.cpp"

    def estimate(*shape):
        return habit.product_launch(toprope, project, *shape)["estimated_us"]

    one_block_at_a_time, on_the_cube = estimate(128, 30720, 1024), estimate(32, 32, 64)
    edit(kernel, "GetNormalConfig", "GetMDLConfig")
    assert estimate(128, 30720, 1024) < 0.9 * one_block_at_a_time
    edit(kernel, "#define ASCENDC_CUBE_ONLY", "")
    assert 10 < estimate(32, 32, 64) - on_the_cube < 13
