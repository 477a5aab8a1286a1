"""PostgreSQL, pgvector and Redis from conda-forge, installed once for all homes."""

import asyncio
import hashlib
import sys
from pathlib import Path

from korium.launcher import LaunchError
from korium.launcher.home import building, cache_folder

# A data folder opens only under the major version of PostgreSQL that made it.
PACKAGES = ("postgresql 18.*", "pgvector >=0.8.1,<1", "redis-server 8.*")


def server_program(name: str) -> Path:
    """Returns the path of `postgres`, `redis-server` or one of their tools, downloading them on first use."""
    prefix = cache_folder() / f"servers-{hashlib.sha256(repr(PACKAGES).encode()).hexdigest()[:12]}"
    with building(prefix) as needed:
        if needed:
            print("Downloading PostgreSQL, pgvector and Redis (once)...", file=sys.stderr)
            try:
                asyncio.run(_install(prefix))
            except Exception as error:  # rattler's errors have no common base.
                cause = str(error).strip().splitlines()[0]
                raise LaunchError(
                    f"Could not download PostgreSQL and Redis from conda-forge ({cause}); "
                    "check the network, or set DATABASE_URL and REDIS_URL to servers of your own."
                ) from error
    return prefix / "bin" / name


async def _install(prefix: Path) -> None:
    import rattler

    downloads = cache_folder() / "conda"
    records = await rattler.solve(
        ["conda-forge"],
        PACKAGES,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
