"""Installs conda-forge packages: `python -m app.local.conda PREFIX DOWNLOADS SPEC...`.

It runs as a child, because py-rattler can be neither interrupted nor trusted to let the interpreter exit cleanly.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler
from rattler.exceptions import SolverError

from app.local.programs import NO_BUILD_EXIT_CODE


async def install(prefix: Path, downloads: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


def main(prefix: str, downloads: str, *specs: str) -> int:
    try:
        asyncio.run(install(Path(prefix), Path(downloads), list(specs)))
    except Exception as error:
        print(error, flush=True)
        return NO_BUILD_EXIT_CODE if isinstance(error, SolverError) else 1
    return 0


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
