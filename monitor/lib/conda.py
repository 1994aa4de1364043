"""Fetches a program that the machine lacks from conda-forge."""

import asyncio
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from monitor.lib.errors import CognetiError


def fetch(spec: str, prefix: Path, *, works: Callable[[], bool]) -> None:
    """Installs the package `spec` in `prefix`, unless an earlier call has."""
    complete = prefix / "complete"
    with FileLock(f"{prefix}.lock"):
        if complete.exists():
            return
        print(f"Fetching {spec} from conda-forge, once.", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        # In a child, and judged by its result: the installer can crash on its way out.
        run = subprocess.run(
            [sys.executable, "-Pm", __name__, spec, prefix],
            capture_output=True,
            text=True,
            umask=0o022,
            check=False,
        )
        if not works():
            raise CognetiError((run.stderr.strip().splitlines() or ["it does not run here"])[-1])
        complete.touch()


async def _install(spec: str, prefix: Path) -> None:
    import rattler  # Large, so only the child loads it.

    with tempfile.TemporaryDirectory(dir=prefix.parent) as cache:
        records = await rattler.solve(
            ["conda-forge"],
            [spec],
            gateway=rattler.Gateway(cache_dir=Path(cache, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=Path(cache, "packages"), show_progress=False
        )


if __name__ == "__main__":
    asyncio.run(_install(sys.argv[1], Path(sys.argv[2])))
