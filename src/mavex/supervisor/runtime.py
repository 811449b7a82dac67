"""Fetches NVIDIA's `tritonserver` and gives it a thin Python environment of its own.

The server comes from the `nvidia-pytriton` wheel. Its Python backend needs NumPy 1, which would hold Feast back by
years, so that wheel is no dependency: the thin environment has it, and sees this one's packages behind its own.
"""

import os
import platform
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path

from mavex.api.errors import MavexError
from mavex.core import progress
from mavex.core.digests import digest
from mavex.storage.atomic import build_once
from mavex.storage.home import Home

PACKAGES = ("nvidia-pytriton==0.7.0", "numpy==1.26.4", "pyarrow==25.0.1")
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
SITE = Path("lib", f"python{PYTHON}", "site-packages")
SERVER = SITE / "pytriton" / "tritonserver"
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
        """The backend's stub ignores PYTHONPATH, and finds its packages through the first Python on PATH."""
        first = {
            "PATH": [self.folder / "bin"],
            "LD_LIBRARY_PATH": [self.folder / SITE / "nvidia_pytriton.libs", sysconfig.get_config_var("LIBDIR")],
        }
        return {
            name: os.pathsep.join(map(str, filter(None, [*paths, os.environ.get(name)])))
            for name, paths in first.items()
        }


def fetch_runtime(home: Home) -> Runtime:
    library, version = platform.libc_ver()
    if library != "glibc" or tuple(map(int, version.split(".")[:2])) < (2, 35):
        raise MavexError("Triton needs Linux with glibc 2.35 or later, such as Debian 12 or Ubuntu 22.04")
    if not list(Path(sysconfig.get_config_var("LIBDIR")).glob(f"libpython{PYTHON}.so*")):
        raise MavexError(
            f"Triton needs a Python with a shared library; install libpython{PYTHON}, or use such a Python"
        )
    # An image installs it while it is built, outside the home, which starts empty.
    parent = Path(os.environ.get("MAVEX_TRITON") or home.cache)
    return Runtime(build_once(parent / f"triton-{digest(PACKAGES, sys.prefix, PYTHON)}", _build))


def _build(folder: Path) -> None:
    progress.report("Fetching Triton", 0, 1)
    venv.create(folder, symlinks=True, with_pip=True)
    install = [str(folder / "bin" / "python"), "-m", "pip", "install", "--no-deps", "--only-binary=:all:", *PACKAGES]
    if (result := subprocess.run(install, capture_output=True, text=True)).returncode:
        raise MavexError(f"cannot fetch Triton; check the network: {result.stderr.strip().splitlines()[-1]}")
    outer = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    (folder / SITE / "mavex.pth").write_text("".join(f"import site; site.addsitedir({path!r})\n" for path in outer))
    shutil.copy(
        folder / SERVER / "python_backend_stubs" / PYTHON / STUB, folder / SERVER / "backends" / "python" / STUB
    )
    progress.report("Fetching Triton", 1, 1)
