"""A real server and a real Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlparse

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE_MS = int(os.environ.get("EXPLORER_PATIENCE_MS", 60_000))
expect.set_options(timeout=PATIENCE_MS)


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("EXPLORER_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, url, env=None, cwd=ROOT):
    """A server process, once it answers at `url`. Its `log()` is all that it has printed."""
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=cwd, stdout=log, stderr=log, env=os.environ | (env or {}))
        process.log = Path(log.name).read_text
        try:
            deadline = time.monotonic() + 120
            while not _answers(url):
                assert process.poll() is None and time.monotonic() < deadline, process.log()
                time.sleep(0.2)
            yield process
        finally:
            process.terminate()
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def serving(*options, app="apps/", port=None, env=None):
    """`panel serve apps/` on loopback; `url` is the app's address."""
    port = port or free_port()
    prefix = f"/{options[options.index('--prefix') + 1].strip('/')}" if "--prefix" in options else ""
    root = f"http://127.0.0.1:{port}{prefix}"
    command = [
        sys.executable,
        "-m",
        "panel",
        "serve",
        app,
        "--address",
        "127.0.0.1",
        "--port",
        str(port),
        *options,
    ]
    with tempfile.TemporaryDirectory() as folder:
        # Downloads go to a closed port on this machine, never to the internet.
        own = {"EXPLORER_CACHE_DIR": folder, "EXPLORER_DATA_URL": f"http://127.0.0.1:{free_port()}/"}
        own["EXPLORER_DATA_DIR"] = str(Path(folder) / "data")
        own["PYTHONPATH"] = str(ROOT)
        with running(command, f"{root}/static/js/bokeh.min.js", own | (env or {})) as server:
            server.url = f"{root}/{Path(app).stem}"
            yield server


@contextmanager
def chromium():
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")  # nothing can leave the machine
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=flags)


class Visitor:
    """One browser window. `problems` collects script errors and requests that would leave the machine."""

    def __init__(self, browser, url, width=1366, height=768, **options):
        self.url, self.problems = url, []
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.on("request", self._note_outside)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", lambda line: line.type == "error" and self.problems.append(line.text))

    def _note_outside(self, request):
        if urlparse(request.url).hostname not in (None, "127.0.0.1"):
            self.problems.append(f"outside request: {request.url}")

    def open(self, query=""):
        self.page.goto(f"{self.url}?{query}")
        self.wait_until_ready()
        self.page.wait_for_function("Bokeh.documents[0].is_idle")
        return self.page

    def wait_until_ready(self):
        self.page.wait_for_selector("html[data-state=ready]", state="attached")

    @contextmanager
    def recomputing(self):
        """Wait until what the block does has started a job, and that job's result is shown."""
        self.page.evaluate("delete document.documentElement.dataset.state")
        yield
        self.wait_until_ready()

    def slider(self, label):
        return self.page.get_by_role("slider", name=label)

    def choose(self, label, option):
        choice = self.page.get_by_role("combobox", name=label, exact=True)
        choice.select_option(choice.locator("option", has_text=option).first.get_attribute("value"))

    def upload(self, label, *paths):
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_text(label, exact=True).first.click()
        chooser.value.set_files(paths)

    def download(self, label):
        self.page.locator("summary", has_text="Download").click()
        with self.page.expect_download() as download:
            self.page.locator("details").get_by_role("button", name=label, exact=True).click()
        return Path(download.value.path()).read_bytes()

    def picture(self, index=0):
        """The pixels of a Bokeh figure, once painted."""
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return (
            self.page.locator(".bk-Canvas")
            .nth(index)
            .locator("canvas")
            .first.evaluate("(canvas) => canvas.toDataURL()")
        )

    @property
    def headline(self):
        return self.page.locator("h2").first

    @property
    def alert(self):
        return self.page.locator("p.alert")


def _answers(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60):
            return True
    except OSError:
        return False
