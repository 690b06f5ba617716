"""What a card takes and goes on after, under `test`, in a program, and from Python and C."""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import BUILD, ROOT, Toprope, edit, line_of, run

HERE = Path(__file__).parent
PROJECT = HERE / "twice"
HOST, KERNEL = PROJECT / "op_host/twice.cpp", PROJECT / "op_kernel/twice.cpp"
HABITS = re.findall(r"^    (\w+)", (PROJECT / "op_kernel/habits.h").read_text(), re.M)
X = np.arange(1, 65, dtype=np.float32)


@pytest.fixture(scope="module")
def client(tmp_path_factory, cache):
    folder = tmp_path_factory.mktemp("client")
    Toprope(folder, cache)("package", PROJECT, "-o", "twice.run")
    run(folder / "twice.run", f"--install-path={folder}")
    api = folder / "vendors/customize/op_api"
    include = f"-I{BUILD}/share/toprope/toolkit/include"
    libraries = [
        api / "lib/libcust_opapi.so",
        f"-L{BUILD}/lib",
        "-ltoprope_engine",
        f"-Wl,-rpath,{BUILD}/lib",
    ]
    run("cc", HERE / "client.c", include, *libraries, "-o", folder / "client")
    return folder / "client"


@pytest.fixture
def program(toprope, client):
    def execute(habit, *options, rank=1, words=(), status=0):
        command = [client, HABITS.index(habit), rank, *words]
        return toprope("exec", *options, "--", *command, status=status, report=True)

    return execute


@pytest.fixture
def tested(toprope):
    def test(habit, *options, shape="64", status=0):
        case = ["--formula", "2 * x", "--shape", shape, "--attr", f"habit={HABITS.index(habit)}"]
        return toprope("test", PROJECT, *case, *options, status=status, report=True)

    return test


def test_25_axes_are_taken_and_26_refused(toprope, program, tested, package):
    assert program("NO_HABIT", rank=25).stdout == "right\n"
    assert "rank 26 is over the limit of 25" in program("NO_HABIT", rank=26).output
    tested("NO_HABIT", shape="2," + "1," * 22 + "4,8")
    x = X.reshape((2,) * 6 + (1,) * 6).T
    np.testing.assert_array_equal(package.load(PROJECT)(x), 2 * x, strict=True)
    np.save(toprope.folder / "x.npy", x)
    toprope("call", PROJECT, "x=x.npy", "y=y.npy")
    np.testing.assert_array_equal(np.load(toprope.folder / "y.npy"), 2 * x, strict=True)


def test_inference_in_c_keeps_to_the_room_that_the_caller_has(toprope):
    libraries = [f"-L{BUILD}/lib", "-ltoprope", f"-Wl,-rpath,{BUILD}/lib"]
    run(
        "cc",
        "-Wall",
        "-Werror",
        HERE / "infer.c",
        f"-I{ROOT}/include",
        *libraries,
        "-o",
        toprope.folder / "infer",
    )
    by_macro, by_function = run(toprope.folder / "infer", PROJECT, env=toprope.env).splitlines()[:2]
    assert by_macro == "9 axes"
    assert "its rank is 9, and the caller has room for 8" in by_function


def test_tiling_reads_an_input_on_the_310b(program, tested, package):
    assert program("TILES_BY_VALUE", "--soc", "ascend310b").stdout == "right\n"
    tested("TILES_BY_VALUE", "--soc", "ascend310b")
    twice = package.load(PROJECT, soc="ascend310b")
    for x in (X, X[::-1], X + 5):
        np.testing.assert_array_equal(twice(x, habit=HABITS.index("TILES_BY_VALUE")), 2 * x)


def test_that_read_names_value_depend_on_other_chips(program, tested, package):
    for result in (program("TILES_BY_VALUE", status=1), tested("TILES_BY_VALUE", status=1)):
        [finding] = result.report["findings"]
        assert "input x, which has no ValueDepend" in finding["message"]
        assert (Path(finding["file"]).name, finding["line"]) == (HOST.name, line_of(HOST, "// the read"))
    with pytest.raises(package.KernelError, match="input x, which has no ValueDepend"):
        package.load(PROJECT)(X, habit=HABITS.index("TILES_BY_VALUE"))


def test_a_number_on_the_host_is_no_fault_until_the_kernel_reads_it(program):
    assert "not in memory from aclrtMalloc" in program("NO_HABIT", words=["on-host"]).output
    assert "refused" not in program("NO_HABIT", rank=0, words=["on-host"]).stdout
    [finding] = program("READS_TOO_FAR", rank=0, words=["on-host"], status=1).report["findings"]
    assert "in no device allocation" in finding["message"]


def test_an_absent_input_keeps_its_place(toprope, package):
    project = toprope.copy("tests/runtime/twice")
    optional = 'Input("%s").ParamType(OPTIONAL).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});'
    edit(project / "op_host/twice.cpp", 'Output("y")', optional % "a" + optional % "b" + 'Output("y")')
    found = "context->GetInputShape(2) && context->GetInputShape(2) == context->GetOptionalInputShape(2)"
    absent = "!context->GetInputShape(1) && !context->GetInputShape(3)"
    edit(project / "op_host/twice.cpp", "set_count(count)", f"set_count({found} && {absent} ? count : 0)")
    edit(project / "op_kernel/twice.cpp", "GM_ADDR y,", "GM_ADDR a, GM_ADDR b, GM_ADDR y,")
    np.testing.assert_array_equal(package.load(project)(X, None, X[:8]), 2 * X)


def test_a_program_is_warned_of_a_changed_input(program):
    [finding] = program("CHANGES_INPUT", "--check").report["findings"]
    assert (finding["rule"], finding["severity"]) == ("changed-input", "warning")
    assert finding["line"] == line_of(KERNEL, "// the change")
    [finding] = program("CHANGES_INPUT_BY_POINTER").findings("changed-input")
    assert "input x" in finding["message"]
    assert not program("CHANGES_INPUT", words=["in-place"]).report["findings"]
    assert not program("NO_HABIT", "--check").report["findings"]


@pytest.mark.parametrize("check", ["--check", "--no-check"])
@pytest.mark.parametrize(
    "habit, values, severity",
    [
        ("READS_TOO_FAR", "right", "warning"),
        ("USES_WHAT_IT_READ_TOO_FAR", "wrong", "error"),
        ("STORES_TOO_FAR", "right", "error"),
    ],
)
def test_a_program_learns_its_values_after_an_overrun(program, check, habit, values, severity):
    result = program(habit, check, status=int(severity == "error"))
    assert result.stdout == f"{values}\n"
    assert [(found["rule"], found["severity"]) for found in result.report["findings"]] == [
        ("global-bounds", severity)
    ]


def test_python_keeps_its_memory_from_an_overrun(package):
    twice, memory = package.load(PROJECT), np.zeros(256, np.float32)
    with pytest.warns(package.KernelWarning):
        np.testing.assert_array_equal(twice(X, habit=HABITS.index("READS_TOO_FAR")), 2 * X)
    for habit in ("USES_WHAT_IT_READ_TOO_FAR", "STORES_TOO_FAR"):
        with pytest.raises(package.KernelError, match="global-bounds"):
            twice(X, out=memory[:64], habit=HABITS.index(habit))
    np.testing.assert_array_equal(memory, np.pad(2 * X, (0, 192)))


def test_a_flood_is_cut_and_the_failure_after_it_is_not(program):
    result = program("PRINTS_AND_FAILS", status=1)
    assert 1 << 19 < len(result.stdout) < 2 << 20
    assert result.stdout.count("output of kernel twice is cut") == 1
    assert result.stdout.endswith("the count is 64\nrefused\n")
    assert result.findings("crash")


def test_an_endless_flood_ends_in_a_timeout(program):
    result = program("PRINTS_FOR_EVER", "--timeout", "1", status=1)
    assert len(result.stdout) < 1 << 20
    assert result.findings("timeout")


def test_blocks_share_the_print_buffers_of_the_chips_cores(program):
    output = program("PRINTS_ON_MANY_CORES", "--soc", "ascend310b").stdout
    assert 1 << 19 < len(output) < 2 << 20
    assert output.endswith("right\n")
