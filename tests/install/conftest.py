import shutil
import sys

import pytest
from harness import BUILD, ROOT, run


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built as `pip install git+URL` builds it, from the files that git tracks as they are now."""
    folder = tmp_path_factory.mktemp("wheel")
    git = ["git", "--git-dir", folder / "toprope.git", "-c", "user.name=test", "-c", "user.email=test@test"]
    run(*git, "init", "--bare")
    run(
        *git,
        "--work-tree",
        ROOT,
        "add",
        "--pathspec-from-file=-",
        input=run("git", "ls-files", cwd=ROOT),
        cwd=ROOT,
    )
    run(*git, "--work-tree", ROOT, "commit", "--message", "Sources")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", f"git+file://{folder}/toprope.git", cwd=folder)
    shutil.rmtree(folder / "toprope.git")
    [built] = folder.glob("toprope-*.whl")
    return built


@pytest.fixture(scope="session")
def debian_package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("debian")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    [built] = folder.glob("toprope_*.deb")
    return built
