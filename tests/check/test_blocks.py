"""Checking block by block gives what one checker of the whole launch gives, on any number of threads."""

import shutil
from pathlib import Path

import pytest
from harness import Toprope, line_of

SOURCE = Path(__file__).with_name("blocks.asc")
# In the order of the source's Deed: the rule that each breaks, and the text of the line that it names.
DEEDS = {
    "nothing": None,
    "by-values": None,
    "by-pointers": None,
    "by-references": None,
    "leaks": ("leak", "// leak"),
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
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blocks")
    shutil.copy(SOURCE, folder)
    Toprope(folder, folder / "cache")("cc", "-O1", SOURCE.name, "-o", "program")
    return folder / "program"


@pytest.mark.parametrize("deed", DEEDS)
def test_findings_and_values_are_those_of_one_checker(toprope, program, deed):
    def run(*options):
        words = ["--check", *["--no-auto-sync"] * (deed == "races-late"), *options]
        result = toprope("exec", *words, "--", program, list(DEEDS).index(deed), status=None, report=True)
        printed = [line for line in result.stdout.splitlines() if line.startswith("block") or "wrong" in line]
        return result.report["findings"], printed

    findings, printed = whole = run("--profile", "--threads", 1)  # a profile needs every event
    for threads in (1, 2, 5):
        assert run("--threads", threads) == whole
    if DEEDS[deed]:
        rule, text = DEEDS[deed]
        assert (rule, line_of(SOURCE, text)) in {(each["rule"], each["line"]) for each in findings}
    else:
        assert findings == []
    # y has been added to once, though a launch may have been undone and made again.
    assert printed == {"prints": ["block 4", "block 5", "0 wrong"], "crashes-late": []}.get(deed, ["0 wrong"])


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
