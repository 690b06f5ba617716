"""Runs the kernels of the manual and of the pages here, and expects just the findings that they promise."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from check.listings import Listing, read_listings
from check.rules import PAGE, RULES, make_page
from language.chinese import english_in, translate

HERE = Path(__file__).parent
MANUAL = list(read_listings(PAGE, make_page()))
BUG_KINDS = list(read_listings(HERE / "bug_kinds.md"))
OVERRUNS = list(read_listings(HERE / "overruns.md"))
LISTINGS = MANUAL + BUG_KINDS + OVERRUNS + list(read_listings(HERE / "fine_points.md"))
LISTINGS += read_listings(HERE / "by_chip.md")
LISTINGS += read_listings(HERE / "idioms.md")
LISTINGS += read_listings(HERE / "vector_functions.md")
BY_NAME = {listing.name: listing for listing in LISTINGS}


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    """One project for each chip, so that all of its kernels take one compile."""
    folders = {}
    for soc in {listing.soc for listing in LISTINGS}:
        folders[soc] = shutil.copytree(HERE / "frame", tmp_path_factory.mktemp(soc) / "frame")
        own = [(listing, number) for number, listing in enumerate(LISTINGS) if listing.soc == soc]
        for name, form in (("kernels", Listing.as_case), ("functions", Listing.as_namespace)):
            (folders[soc] / f"op_kernel/{name}.inc").write_text("".join(form(*each) for each in own))
    return folders


def run(toprope, projects, listing, *options, check="--check"):
    elements = int(listing.setting(r"(\d+) element", 64))
    cores = listing.setting(r"(\d+) cores", 1)
    project = projects[listing.soc]
    options = ["--soc", listing.soc, *listing.options, *options]
    formula = listing.setting(r"the formula (.*)")
    if formula:
        project = shutil.copytree(project, toprope.folder / "frame", dirs_exist_ok=True)
        (project / "spec.yaml").write_text(
            f"formula: {formula}\ninputs: [{{name: x, range: [1, 2]}}]\nshapes: [[{elements}]]\n"
            f"attrs: {{kernel: {LISTINGS.index(listing)}, cores: {cores}}}\n"
        )
        return toprope("test", project, *options, status=None, report=True)
    np.save(toprope.folder / "x.npy", np.linspace(-3, 4, elements, dtype=np.float32))
    attributes = ["--attr", f"kernel={LISTINGS.index(listing)}", "--attr", f"cores={cores}"]
    return toprope(
        "call", project, "x=x.npy", "y=y.npy", check, *attributes, *options, status=None, report=True
    )


@pytest.mark.parametrize("listing", LISTINGS, ids=lambda listing: listing.name)
def test_kernel_gives_the_findings_in_its_comments(toprope, projects, listing):
    result = run(toprope, projects, listing)
    findings = result.report["findings"]
    assert {(found["rule"], found["severity"], found["line"]) for found in findings} == listing.promised, (
        result.output
    )
    assert all(found["file"].endswith(listing.page) for found in findings)
    assert listing.noted <= {related["line"] for found in findings for related in found["related"]}, (
        result.output
    )
    needs_exact_numerics = any(line.endswith("// fails: exact") for line in listing.lines)
    fails = needs_exact_numerics or any(severity == "error" for _, severity, _ in listing.promised)
    assert result.status == int(fails), result.output
    assert not needs_exact_numerics or "exact" in result.output
    texts = [each["message"] for found in findings for each in (found, *found["related"])]
    texts += [found["hint"] for found in findings if found["hint"]]
    assert not english_in("\n".join(translate(texts)))


@pytest.mark.parametrize("listing", OVERRUNS, ids=lambda listing: listing.name)
def test_overrun_is_judged_alike_with_checks_off(toprope, projects, listing):
    result = run(toprope, projects, listing, "--threads", 2, check="--no-check")
    findings = {(found["rule"], found["severity"], found["line"]) for found in result.report["findings"]}
    assert findings == listing.promised, result.output
    assert result.status == any(severity == "error" for _, severity, _ in findings)


def test_page_is_what_the_rules_say():
    if os.environ.get("TOPROPE_UPDATE_DOCS"):
        PAGE.write_text(make_page())
    assert PAGE.read_text() == make_page(), "it is out of date: run this test with TOPROPE_UPDATE_DOCS=1"


def test_manual_has_a_faulty_and_a_repaired_kernel_for_every_rule():
    assert len(RULES) >= 19
    # These need more than a kernel: see test_host_side.py, test_launches.py and tests/runtime.
    for rule in set(RULES) - {"core-count", "changed-input", "host-race", "host-access", "acl-call"}:
        assert rule in {promise[0] for promise in BY_NAME[f"{rule}-faulty"].promised}
        assert not BY_NAME[f"{rule}-repaired"].promised


def test_every_repaired_twin_is_clean():
    repaired = [listing for listing in BUG_KINDS if listing.name.endswith("-repaired")]
    assert len(repaired) == 31
    assert not any(listing.promised for listing in repaired)


def test_finding_says_what_where_and_how_to_fix(toprope, projects):
    (lost,) = run(toprope, projects, BY_NAME["copy-length-faulty"]).findings("copy-length")
    assert "the last 20 bytes are not copied" in lost["message"]
    assert "DataCopyPad" in lost["hint"]

    (race,) = run(toprope, projects, BY_NAME["core-race-faulty"]).findings("core-race")
    assert "bytes 112 to 127 of output y (elements 28 to 31)" in race["message"]
    assert (race["core"], race["related"][0]["core"]) == (1, 0)


def test_repeats_fold_into_one_finding_whatever_the_threads(toprope, projects):
    listing = BY_NAME["cores-store-into-one-line-and-clean-it-faulty"]
    one, many = (run(toprope, projects, listing, "--threads", n).report["findings"] for n in (1, 8))
    assert one == many
    assert [found["count"] for found in one] == [15]


def test_suppression_silences_only_its_rule_and_place(toprope, projects):
    listing = BY_NAME["pipe-race-faulty"]
    ((_, _, line),) = listing.promised
    assert run(toprope, projects, listing, "--suppress", f"pipe-race:rules.md:{line}").status == 0
    assert run(toprope, projects, listing, "--suppress", f"pipe-race:rules.md:{line + 1}").status == 1


def test_fault_that_stops_the_kernel_cannot_be_silenced(toprope, projects):
    result = run(toprope, projects, BY_NAME["capacity-faulty"], "--suppress", "capacity")
    assert result.status == 1
    assert result.findings("capacity")
