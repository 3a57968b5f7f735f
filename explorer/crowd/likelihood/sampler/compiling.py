"""Compiles the sweep once for each installation, in a process of its own.

In this process, numba would hold the interpreter for several seconds, and a server's other visitors would wait.
"""

import hashlib
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from explorer.core import Progress, cache_folder

_starting = threading.Lock()


def compiled_sweep(progress: Progress) -> Callable[..., None]:
    """The sweep, once numba's cache holds it. Cancelling stops the waiting, but not the compiler."""
    if not _receipt().exists():
        with _starting:
            compiler = _compiler()
        while compiler.poll() is None:
            progress(0.0, "Compiling the sampler. This happens once, and takes about ten seconds")
            threading.Event().wait(0.1)
    from explorer.crowd.likelihood.sampler.sweep import sweep

    return sweep


@cache
def _compiler() -> subprocess.Popen[bytes]:
    # It fails in silence: this process then compiles for itself, and reports any error.
    return subprocess.Popen(
        [sys.executable, "-m", "explorer.crowd.likelihood.sampler", str(_receipt())],
        cwd=Path(__file__).parents[4],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


@cache
def _receipt() -> Path:
    """The file that the compiler leaves. Its name changes whenever numba would compile again."""
    source = Path(__file__).with_name("sweep.py")
    build = f"{source} {source.stat().st_mtime} {version('numba')} {sys.version}"
    return cache_folder() / "compiled" / hashlib.sha256(build.encode()).hexdigest()[:16]
