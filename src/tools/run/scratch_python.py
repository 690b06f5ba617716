"""Makes the named folder a virtual environment that sees the packages of the Python which runs this.

Data generators need NumPy. If this Python lacks it, another one that is named after the folder takes over.
"""

import importlib.util
import os
import site
import sys
import venv
from pathlib import Path

folder = Path(sys.argv[1])
if len(sys.argv) > 2 and not importlib.util.find_spec("numpy"):
    os.execv(sys.argv[2], [sys.argv[2], __file__, sys.argv[1]])
venv.create(folder, symlinks=True)
packages = next(folder.glob("lib/python*/site-packages"))
users = [*([site.getusersitepackages()] if site.ENABLE_USER_SITE else []), *site.getsitepackages()]
(packages / "users.pth").write_text("".join(f"import site; site.addsitedir({path!a})\n" for path in users))

# Build files look for these beside the packages that they install.
for name in "torch", "torch_npu":
    if (found := importlib.util.find_spec(name)) and found.origin:
        (packages / name).symlink_to(Path(found.origin).parent)

# The user's own programs of these names would start the user's Python.
for program, module in ("pip", "pip"), ("pip3", "pip"), ("pytest", "pytest"):
    if importlib.util.find_spec(module):
        (folder / "bin" / program).write_text(f'#!/bin/sh\nexec "${{0%/*}}/python3" -m {module} "$@"\n')
        (folder / "bin" / program).chmod(0o755)
