"""Checking block by block gives what one checker of the whole launch gives, on any number of threads."""

import shutil
import sys
from pathlib import Path

import pytest
from harness import BUILD, Toprope, edit, line_of, run

SOURCE = Path(__file__).with_name("blocks.asc")
# In the order of the source's Deed: the rule that each breaks, and the text of the line that it names.
DEEDS = {
    "nothing": None,
    "by-values": None,
    "by-pointers": None,
    "by-references": None,
    "leaks": ("leak", "// leak"),
    "overreads": ("local-bounds", "// overreads"),
    "prints": None,
    "meets": None,
    "overlaps": ("core-race", "DataCopy(note[block * 8]"),
    "reads-a-neighbour": ("core-race", "out[-8]"),
    "shares-a-line": ("cache-line", "// cache-line"),
    "races-late": ("pipe-race", "// pipe-race"),
    "reads-garbage-late": ("uninitialised", "// uninitialised"),
    "overruns-late": ("local-bounds", "local.SetValue(i"),
    "pointer-overruns-late": ("local-bounds", "raw[i] = 0"),
    "crashes-late": ("crash", "// crash"),
    "odd-barrier": None,
    "odd-pipe": ("pipe-race", "// odd pipe"),
    "odd-count": ("local-bounds", "// odd count"),
    "odd-offset": ("alignment", "// odd offset"),
    "odd-address": ("pipe-race", "// odd address"),
    "odd-event-id": ("flag", "// odd event id"),
    "odd-tensor": ("queue", "// odd tensor"),
    "odd-stride": ("uninitialised", "// odd stride"),
    "odd-values": ("uninitialised", "// odd values"),
    "merges-more": None,
    "merges-less": ("uninitialised", "// merged"),
    "merges-past-buffer": ("local-bounds", "MrgSort("),
    "merges-into-race": ("pipe-race", "MrgSort("),
    "merges-short-of-race": None,
    "merges-short-of-flag": ("pipe-race", "// no flag"),
}


MIXED_SOURCE = SOURCE.with_name("mixed_blocks.asc")
MIXED_DEEDS = {
    "nothing": None,
    "barrier": None,
    "cube-barrier": None,
    "cube-ends-first": None,
    "reserved-flag": ("cross-core-flag", "// cube's set"),
    "runs-ahead": ("cross-core-flag", "// cube's set"),
    "siblings-tile": ("core-race", "// note"),
    "other-core": ("uninitialised", "// other core"),
}

DATA_SOURCE = SOURCE.with_name("data_blocks.asc")
DATA_DEEDS = {
    "nothing": None,
    "carries-padding": None,
    "selects-garbage": ("uninitialised", "// result"),
    "keeps-garbage": ("uninitialised", "// result"),
    "packs-garbage": ("uninitialised", "// result"),
    "sorts-garbage-first": ("uninitialised", "// result"),
    "reduces-filler": None,
    "stores-elsewhere": ("uninitialised", "// result"),
    "gathers": None,
    "gathers-round-garbage": None,
    "gathers-garbage": ("uninitialised", "// result"),
    "gathers-into-race": ("pipe-race", "// over the table"),
    "gathers-beside-race": None,
    "gathers-askew": ("alignment", "// gathers"),
    "gathers-past-buffer": ("local-bounds", "// gathers"),
    "gathers-past-memory": ("local-bounds", "// gathers"),
    "gathers-short-of-flag": ("pipe-race", "// no flag after the gather"),
    "looks-up": None,
    "looks-up-garbage": ("uninitialised", "// looks up"),
    "looks-up-into-race": ("pipe-race", "// looks up"),
    "looks-up-short-of-flag": ("pipe-race", "// no flag after the look"),
    "loops-on-garbage": None,
}
WITHOUT_AUTO_SYNC = {"races-late", "looks-up-into-race"}
RANDOM_KERNELS = 24


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blocks")
    for source in (SOURCE, MIXED_SOURCE, DATA_SOURCE):
        shutil.copy(source, folder)
        Toprope(folder, folder / "cache")("cc", "-O1", source.name, "-o", source.stem)
    return folder


def agreed_outcome(toprope, program, number, *given):
    """Gives the findings and what the program prints. Sound launches that come first leave precedents."""

    def outcome(earlier, *options):
        command = ["--check", *given, *options, "--", program, number, earlier]
        result = toprope("exec", *command, status=None, report=True)
        printed = [line for line in result.stdout.splitlines() if line.startswith("block") or "wrong" in line]
        return result.report["findings"], printed

    whole = outcome(0, "--profile", "--threads", 1)  # a profile needs every event
    for earlier, threads in ((0, 1), (0, 2), (0, 5), (2, 2)):
        assert outcome(earlier, "--threads", threads) == whole
    return whole


def same_on_any_threads(toprope, programs, source, deeds, deed):
    options = ["--no-auto-sync"] * (deed in WITHOUT_AUTO_SYNC)
    findings, printed = agreed_outcome(toprope, programs / source.stem, list(deeds).index(deed), *options)
    if deeds[deed]:
        rule, text = deeds[deed]
        assert (rule, line_of(source, text)) in {(each["rule"], each["line"]) for each in findings}
    else:
        assert findings == []
    return printed


@pytest.mark.parametrize("deed", MIXED_DEEDS)
def test_blocks_of_several_cores_give_what_one_checker_does(toprope, programs, deed):
    assert same_on_any_threads(toprope, programs, MIXED_SOURCE, MIXED_DEEDS, deed) == ["0 wrong"]


@pytest.mark.parametrize("deed", DEEDS)
def test_findings_and_values_are_those_of_one_checker(toprope, programs, deed):
    printed = same_on_any_threads(toprope, programs, SOURCE, DEEDS, deed)
    # y has been added to once, though a launch may have been undone and made again.
    assert printed == {"prints": ["block 4", "block 5", "0 wrong"], "crashes-late": []}.get(deed, ["0 wrong"])


@pytest.mark.parametrize("deed", list(DATA_DEEDS)[:-1])
def test_a_block_with_other_values_gets_its_own_verdict(toprope, programs, deed):
    printed = same_on_any_threads(toprope, programs, DATA_SOURCE, DATA_DEEDS, deed)
    assert len(printed) == (0 if deed == "gathers-past-memory" else 6)


def test_a_block_that_departs_and_never_ends_is_still_checked(toprope, programs):
    command = [
        "--check",
        "--threads",
        1,
        "--timeout",
        1,
        "--",
        programs / DATA_SOURCE.stem,
        len(DATA_DEEDS) - 1,
        0,
    ]
    findings = toprope("exec", *command, status=None, report=True).report["findings"]
    assert ("uninitialised", line_of(DATA_SOURCE, "// loops")) in {
        (each["rule"], each["line"]) for each in findings
    }


def test_random_kernels_get_what_one_checker_gives(toprope, programs):
    numbers = range(len(DATA_DEEDS), len(DATA_DEEDS) + RANDOM_KERNELS)
    outcomes = [agreed_outcome(toprope, programs / DATA_SOURCE.stem, number)[0] for number in numbers]
    blamed = [{each["core"] for each in findings} for findings in outcomes]
    assert blamed.count(set()) >= 2 and blamed.count({4}) >= 2


COUNTING = """
#include "acl/acl.h"
#include "kernel_operator.h"
%s
__global__ __aicore__ void count() {
    %s
    if (++calls == 3) AscendC::printf("the third is block %%d\\n", int(AscendC::GetBlockIdx()));
}
int main() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    count<<<4, nullptr, nullptr>>>();
    return aclrtSynchronizeDevice();
}
"""


@pytest.mark.parametrize("parts", [("int calls;", ""), ("", "static int calls;")], ids=["global", "static"])
def test_a_kernel_with_a_static_variable_runs_once(toprope, parts):
    (toprope.folder / "count.asc").write_text(COUNTING % parts)
    toprope("cc", "-O1", "count.asc", "-o", "count")
    assert "the third is block 2" in toprope("exec", "--check", "--", "./count").stdout


KERNEL = "op_kernel/abs_custom.cpp"
MIXED = "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); if ASCEND_IS_AIC { return; }"
CORES = 8  # of abs, for 2^15 floats
CALLS = """
import numpy as np, sys, toprope, warnings
warnings.simplefilter("error")
x = np.linspace(-3, 4, 1 << 15, dtype=np.float32)
for auto_sync in sys.argv[2:]:
    try:
        toprope.load(sys.argv[1], check=True, auto_sync=auto_sync == "auto")(x)
        print("sound")
    except (toprope.KernelError, toprope.KernelWarning) as error:
        print(error.report.findings[0].rule, error.report.json["findings"][0]["count"])
"""


def verdicts(toprope, project, *calls):
    env = {**toprope.env, "PYTHONPATH": str(BUILD / "python")}
    return run(sys.executable, "-c", CALLS, project, *calls, env=env).splitlines()


def test_an_earlier_call_with_other_options_excuses_nothing(toprope):
    project = toprope.copy("ops/abs")
    edit(project / KERNEL, "Abs(y, x, count);", "Abs(y, x, count), Abs(y, y, count);")
    assert verdicts(toprope, project, "auto", "auto", "none") == ["sound", "sound", f"pipe-race {CORES}"]


def test_each_call_gets_its_warnings(toprope):
    project = toprope.copy("ops/abs")
    edit(project / KERNEL, "yQueue.FreeTensor(y);", "")
    assert verdicts(toprope, project, "auto", "auto", "auto") == [f"leak {CORES}"] * 3


def test_a_later_call_still_shows_that_a_blocks_cores_read_the_same(toprope):
    project = toprope.copy("ops/abs")
    edit(project / "op_host/abs_custom.cpp", "SetBlockDim(cores)", "SetBlockDim((cores + 1) / 2)")
    edit(project / KERNEL, "(x) + start", "(x) + start - core % 2 * tiling.coreLength")
    edit(project / KERNEL, "    TPipe pipe;", MIXED + "    TPipe pipe;")
    assert verdicts(toprope, project, "auto", "auto", "auto") == ["core-count 1"] * 3
