"""Installs programs from conda-forge, without conda."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import rattler

from mavex.api.errors import MavexError


def install_programs(packages: Sequence[str], prefix: Path, cache: Path) -> Path:
    """Returns the folder that holds them."""

    async def install() -> None:
        gateway, machine = rattler.Gateway(cache_dir=cache / "index"), rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, gateway, virtual_packages=machine)
        await rattler.install(records, prefix, cache / "packages", show_progress=False)

    try:
        asyncio.run(install())
    except Exception as error:  # rattler's errors share no base class
        raise MavexError(f"cannot install {', '.join(packages)} from conda-forge: {error}") from None
    return prefix / "bin"
