"""The wheel and the Debian package on a new Debian 13, whose g++ and Python are newer than the builder's.

Root installs them. They are then used by somebody who has no home and cannot write to them.
"""

import os
import shutil
import sys

import pytest
from harness import ROOT, run

pytestmark = [pytest.mark.wheel, pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")]
INSTALL = "apt-get install -y -qq --no-install-recommends"


class System:
    def __init__(self, root):
        self.root = root

    def __call__(self, script, user="root"):
        """The mount is in a namespace of its own, and ends with the script."""
        enter = 'mount -t proc proc "$0/proc" && exec chroot --userspec="$1" "$0" bash -ec "$2"'
        proxies = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
        own = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/", "DEBIAN_FRONTEND": "noninteractive"}
        return run("unshare", "--mount", "sh", "-c", enter, self.root, user, script, env=proxies | own)

    def tour(self, prefix):
        self(f"/tour.sh {prefix} {prefix}/bin/python3 /examples", user="nobody:nogroup")


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    root = tmp_path_factory.mktemp("system")
    root.chmod(0o755)
    run("unshare", "--mount", "debootstrap", "--variant=minbase", "trixie", root)
    shutil.copytree(ROOT / "examples", root / "examples")
    shutil.copy(ROOT / "tests/install/tour.sh", root)
    made = System(root)
    made(f"{INSTALL} g++ make cmake python3-venv")
    yield made
    shutil.rmtree(root)


def test_the_wheel_needs_no_library_of_the_systems(system, wheel):
    assert "libsleef" not in system("ldconfig -p")
    version = system("python3 -V").split()[1]
    options = ["--only-binary=:all:", "--python-version", version, "--dest", system.root / "wheels"]
    run(sys.executable, "-m", "pip", "download", *options, wheel)
    system(
        "python3 -m venv /opt/first; /opt/first/bin/pip install --no-index /wheels/*; mv /opt/{first,moved}"
    )
    system.tour("/opt/moved")


def test_apt_installs_the_package_and_removes_all_of_it(system, debian_package):
    shutil.copy(debian_package, system.root)
    system(f"{INSTALL} /{debian_package.name}; python3 -c 'import toprope'")
    system.tour("/usr")
    assert system("apt-get remove -y -qq toprope >/dev/null; find /usr -name '*toprope*'") == ""
