"""Fetches NVIDIA's `tritonserver`, and the old Python that it needs.

The server comes from the `nvidia-pytriton` wheel, whose Python backend runs on nothing later than Python 3.12 and
NumPy 1. So it gets a small environment of its own, in which only `serving/bridge.py` runs.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from mavex.api.errors import MavexError
from mavex.core import progress
from mavex.core.conda import install_programs
from mavex.core.digests import digest
from mavex.storage.home import Home
from mavex.storage.store import Store

PYTHON = "3.12"
PROGRAMS = (f"python {PYTHON}.*", "pip")
PACKAGES = ("nvidia-pytriton==0.7.0", "numpy==1.26.4", "msgspec==0.23.0")
SITE = Path("lib", f"python{PYTHON}", "site-packages")
SERVER = SITE / "pytriton" / "tritonserver"
LIBRARIES = SITE / "nvidia_pytriton.libs"
STUB = "triton_python_backend_stub"


@dataclass(frozen=True)
class Runtime:
    folder: Path

    @property
    def server(self) -> Path:
        """Holds `bin/tritonserver` and `backends`."""
        return self.folder / SERVER

    @property
    def environment(self) -> dict[str, str]:
        """The backend takes the first Python on PATH. `MAVEX_MEMBER` starts a member with this one, and these paths."""
        first = {"PATH": self.folder / "bin", "LD_LIBRARY_PATH": self.folder / LIBRARIES}
        before = {name: os.environ.get(name, "") for name in first}
        member = [*(f"{name}={paths}" for name, paths in before.items()), sys.executable]
        return {name: f"{first[name]}:{paths}".rstrip(":") for name, paths in before.items()} | {
            "MAVEX_MEMBER": json.dumps(["env", *member, "-P", "-m", "mavex.serving.member"])
        }


def fetch_runtime(home: Home) -> Runtime:
    library, version = platform.libc_ver()
    if library != "glibc" or tuple(map(int, version.split(".")[:2])) < (2, 35):
        raise MavexError("Triton needs Linux with glibc 2.35 or later, such as Debian 12 or Ubuntu 22.04")
    # An image installs it while it is built, outside the home, which starts empty.
    parent = Path(os.environ.get("MAVEX_TRITON") or home.cache)
    return Runtime(Store().build_once(parent / f"triton-{digest(PROGRAMS, PACKAGES)}", _build))


def _build(folder: Path) -> None:
    progress.report("Fetching Triton", 0, 1)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as downloads:
        python = install_programs(PROGRAMS, folder, Path(downloads)) / "python"
    install = [str(python), "-I", "-m", "pip", "install", "--no-deps", "--only-binary=:all:", *PACKAGES]
    if (result := subprocess.run(install, capture_output=True, text=True)).returncode:
        raise MavexError(f"cannot fetch Triton; check the network: {result.stderr.strip().splitlines()[-1]}")
    server = folder / SERVER
    shutil.copy(server / "python_backend_stubs" / PYTHON / STUB, server / "backends" / "python" / STUB)
    # Of conda-forge's libraries, only this one may hide the machine's.
    shutil.copy(folder / "lib" / f"libpython{PYTHON}.so.1.0", folder / LIBRARIES)
    progress.report("Fetching Triton", 1, 1)
