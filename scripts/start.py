"""Installs hybrid into .venv, if that has not been done, and starts it.

python3 scripts/start.py              the UI, on the sample library
python3 scripts/start.py ARGUMENT...  hybrid with these arguments
python3 scripts/start.py --test       the tests; further arguments go to pytest
python3 scripts/start.py --install    only install, with the tools for development
"""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
ENVIRONMENT = PROJECT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PYTORCH_CPU_BUILDS = "https://download.pytorch.org/whl/cpu"


def pip(*arguments: str, quietly: bool = False) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([PYTHON, "-m", "pip", *arguments], capture_output=quietly, text=True, check=False)


def install_cpu_torch() -> None:
    """On Linux the default build brings gigabytes of CUDA. Where no CPU build is on offer, that one is used."""
    if sys.platform != "linux" or shutil.which("nvidia-smi") or pip("show", "torch", quietly=True).returncode == 0:
        return
    for source in ([], ["--index-url", PYTORCH_CPU_BUILDS, "--retries", "1", "--timeout", "15"]):
        on_offer = re.findall(r"[\d.]+\+cpu", pip("index", "versions", "torch", *source, quietly=True).stdout)
        if on_offer and pip("install", "--no-deps", f"torch=={on_offer[0]}", *source).returncode == 0:
            return


def install(extras: str) -> None:
    done = ENVIRONMENT / f"installed{extras}"
    requirements = hashlib.sha256((PROJECT / "pyproject.toml").read_bytes()).hexdigest()
    if done.exists() and done.read_text() == requirements:
        return
    print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
    if not PYTHON.exists() or pip("--version", quietly=True).returncode:
        venv.create(ENVIRONMENT, with_pip=True)
    install_cpu_torch()
    if pip("install", "--editable", f"{PROJECT}{extras}").returncode:
        sys.exit("The install failed; see above. hnswlib needs a C++ compiler and Python's headers.")
    done.write_text(requirements)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("hybrid needs Python 3.11 or newer.")
    first = arguments[0] if arguments else ""
    install("[dev]" if first in ("--test", "--install") else "")
    if first == "--install":
        return 0
    if first == "--test":
        return subprocess.call([PYTHON, "-m", "pytest", "--numprocesses=2", *arguments[1:]], cwd=PROJECT)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is hybrid's to handle
    return subprocess.call([PYTHON, "-P", "-m", "hybrid", *(arguments or ["--sample"])])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
