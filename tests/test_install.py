"""The package works once installed, away from the checkout. Its dependencies are this environment's."""

import os
import shutil
import socket
import subprocess
import sys
import time
from html import unescape
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.needs import unavailable

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-input"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the files as they are now, committed or not."""
    if not shutil.which("git"):
        unavailable("needs git")
    folder = tmp_path_factory.mktemp("repository")
    for name in ("explorer", "apps", "assets", "notebooks"):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Snapshot"]):
        call("git", *settings, *step, cwd=folder)
    return folder


def served_page(command, log, **options):
    """The HTML that the command serves at /apps on a free loopback port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = ["--address", "127.0.0.1", "--port", str(port)]
    with log.open("w") as output:
        server = subprocess.Popen([*command, *flags], stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + 120
        while True:
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            try:
                with build_opener(ProxyHandler({})).open(
                    f"http://127.0.0.1:{port}/apps", timeout=120
                ) as page:
                    return page.read().decode()
            except HTTPError:
                pytest.fail(log.read_text())
            except URLError:
                time.sleep(0.2)
    finally:
        server.kill()
        server.wait()


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_serves_the_app_and_finds_the_samples(source, repository, tmp_path):
    if source == "wheel":
        # By way of the source distribution, so that it is known to be whole too.
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        requirement = f"git+{repository.as_uri()}"
    site = tmp_path / "site"
    call(*PIP, "install", *OFFLINE, "--target", site, requirement)
    away = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}

    where = "from explorer.core import bundled; print(bundled('apps'), bundled('assets/samples'), sep='\\n')"
    apps, samples = map(Path, call(sys.executable, "-c", where, **away).splitlines())
    assert apps.is_relative_to(site) and samples.is_relative_to(site)

    command = site / "bin" / "cluster-explorer"
    assert call(command, "crowd", samples / "triangles.csv", "--k", "1", **away).startswith("item,cluster")
    log = tmp_path / "server.log"
    html = served_page([command, "serve"], log, **away)
    assert "Cluster Explorer" in unescape(html.partition("<title>")[2].partition("</title>")[0])
    assert "Traceback" not in log.read_text()
