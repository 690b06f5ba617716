"""A user whose home cannot be written, as in a container that is run with --user."""

import os

import pytest
from harness import ROOT


@pytest.fixture
def private(toprope):
    """The folder that serves instead. Not even root can write below a file."""
    (toprope.folder / "home").touch()
    for name in ("TOPROPE_CACHE", "TOPROPE_HOME", "XDG_CACHE_HOME"):
        toprope.env.pop(name, None)
    toprope.env |= {"HOME": str(toprope.folder / "home"), "TMPDIR": str(toprope.folder)}
    return toprope.folder / f"toprope-user-{os.geteuid()}"


def test_builds_and_the_toolkit_go_to_a_private_folder(toprope, private):
    toprope("test", ROOT / "ops/abs", "--shape", "8", "--dtype", "float32")
    toprope("exec", "--", "true")
    assert {path.name for path in private.iterdir()} == {"builds-1", "toolkits"}
    assert private.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("flaw", ["link", "open to all"])
def test_a_folder_that_others_could_fill_is_refused(toprope, private, flaw):
    if flaw == "link":
        private.symlink_to(toprope.folder)
    else:
        private.mkdir()
        private.chmod(0o777)
    assert "not a folder of yours alone; TOPROPE_HOME names" in toprope("env", status=2).stderr
