"""Finds Postgres's server programs, or installs conda-forge's build."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
from filelock import FileLock

from stance_tasks.errors import StanceError

OLDEST_MAJOR = 14
DEFAULT_MAJOR = 18
_USUAL_PLACES = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql@*/bin")


def find_binaries(major: int | None) -> Path:
    """The folder of `pg_ctl` and `initdb`, in the given major version or else in the newest at hand."""
    on_path = [Path(program).resolve().parent for program in [shutil.which("pg_ctl")] if program]
    usual = [folder for pattern in _USUAL_PLACES for folder in Path("/").glob(pattern)]
    versions = {_major_version(folder): folder for folder in on_path + usual if _server_can_run(folder)}
    wanted = major or max((version for version in versions if version >= OLDEST_MAJOR), default=DEFAULT_MAJOR)
    return versions.get(wanted) or install_package(f"postgresql={wanted}", _cache())


def _cache() -> Path:
    # The server never runs as root, so root's copy must lie where other users can reach it.
    return platformdirs.site_cache_path("stance") if os.geteuid() == 0 else platformdirs.user_cache_path("stance")


def _server_can_run(folder: Path) -> bool:
    if not (folder / "postgres").exists():
        return False
    return os.geteuid() != 0 or all(parent.stat().st_mode & 0o001 for parent in (folder, *folder.parents))


def _major_version(folder: Path) -> int:
    banner = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True, check=False).stdout
    number = re.search(r"\d+", banner)
    return int(number[0]) if number else 0


def install_package(package: str, cache: Path) -> Path:
    """The `bin` folder of a conda-forge package, installed on first use."""
    prefix = cache / package.replace("=", "-")
    finished = prefix / ".installed"
    if finished.exists():
        return prefix / "bin"
    umask = os.umask(0o022)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "install.lock"):
            if not finished.exists():
                print(f"Installing {package} from conda-forge into {prefix}", file=sys.stderr)
                asyncio.run(_install(package, prefix, cache / "packages"))
                finished.touch()
    except Exception as error:  # rattler's errors share no base class
        raise StanceError(
            f"Could not install {package}: {error}. Install it yourself, or set STANCE_DATABASE_URL."
        ) from None
    finally:
        os.umask(umask)
    return prefix / "bin"


async def _install(package: str, prefix: Path, packages: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    records = await solve(["conda-forge"], [package], Gateway(packages), virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=packages, show_progress=False)
