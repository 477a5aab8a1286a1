"""Gives bin/korium and bin/test a virtual environment with the pinned requirements, using only the standard library."""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

# The newest is the last for which the pinned onnxruntime has wheels.
if not (3, 11) <= sys.version_info[:2] <= (3, 14):
    sys.exit(
        f"Korium needs Python 3.11 to 3.14, and {sys.executable} is {sys.version.split()[0]}. "
        "Name another, as in: python3.14 bin/korium up"
    )

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(CHECKOUT))

from korium.launcher.home import building, cache_folder  # noqa: E402

UV = "uv==0.13.15"
NO_WHEEL = re.compile(r"(\S+) has no wheels with a matching")


def python_with(requirements_name: str) -> str:
    """Returns the environment's Python, building it if needed. Checkouts with the same requirements share one."""
    if existing := os.environ.get("KORIUM_VENV"):
        return str(Path(existing).absolute() / "bin/python")
    requirements = CHECKOUT / requirements_name
    key = hashlib.sha256(requirements.read_bytes() + sys.version.encode()).hexdigest()[:12]
    venv = cache_folder() / f"venv-{key}"
    python = str(venv / "bin/python")
    with building(venv) as needed:
        if needed:
            print(f"Installing {requirements_name} (once)...", file=sys.stderr)
            _step("make a virtual environment", sys.executable, "-m", "venv", str(venv))
            download = "download Python packages; check the network"
            _step(download, python, "-m", "pip", "install", "--disable-pip-version-check", "--retries=2", UV)
            uv = [python, "-m", "uv", "--system-certs", f"--cache-dir={cache_folder() / 'uv'}"]
            _step(download, *uv, "pip", "install", "--compile-bytecode", f"--requirements={requirements}")
    return python


def _step(purpose: str, *command: str) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode:
        log = cache_folder() / "install.log"
        log.write_text(done.stdout)
        if missing := NO_WHEEL.search(" ".join(done.stdout.split())):
            sys.exit(
                f"{missing[1]} has no build for this machine. Korium needs Linux with glibc 2.28 or later, or macOS 14 "
                f"or later on Apple silicon; elsewhere use deploy/compose.yaml (the installer's output is in {log})."
            )
        sys.exit(f"Could not {purpose} (the installer's output is in {log}).")


def run(requirements_name: str, *arguments: str) -> NoReturn:
    """Replaces this process with the environment's Python, with this checkout importable."""
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(CHECKOUT), os.environ.get("PYTHONPATH")]))
    try:
        python = python_with(requirements_name)
        os.environ["PATH"] = os.pathsep.join([str(Path(python).parent), os.environ.get("PATH", os.defpath)])
        os.execv(python, [python, "-P", *arguments])
    except OSError as error:
        sys.exit(f"Could not prepare Python ({error}); check KORIUM_CACHE and KORIUM_VENV.")
    except KeyboardInterrupt:
        sys.exit(130)
