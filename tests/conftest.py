import importlib
import os
import sys

import pytest
from harness import BUILD, Toprope

# The tests read English, unless they ask for another language.
for variable in ("TOPROPE_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
    if "zh" in os.environ.get(variable, ""):
        os.environ[variable] = "C.UTF-8"


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """One build cache for the whole run, shared by xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    return (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"


@pytest.fixture
def toprope(tmp_path, cache):
    return Toprope(tmp_path, cache)


@pytest.fixture
def package(cache, monkeypatch):
    """The built Python package. The fixture `toprope` is the command."""
    monkeypatch.setenv("TOPROPE_CACHE", str(cache))
    monkeypatch.setenv("PYTHONPATH", str(BUILD / "python"))
    if str(BUILD / "python") not in sys.path:
        sys.path.insert(0, str(BUILD / "python"))
    return importlib.import_module("toprope")
