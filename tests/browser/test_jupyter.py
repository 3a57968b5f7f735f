import sys

import nbformat
import panel as pn
import pytest
from packaging.version import Version
from playwright.sync_api import expect

from explorer.models import CompareModel
from tests.browser.harness import Visitor, free_port, running

CELL = """
import panel as pn
from explorer.pages import ComparePage
pn.extension(inline=True)
ComparePage()
"""


@pytest.mark.slow
def test_a_slider_moves_the_page_in_jupyterlab(browser, tmp_path):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=kernel),
        tmp_path / "page.ipynb",
    )
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
    ]
    command += [
        "--IdentityProvider.token=test",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
    ]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "RUNTIME", "DATA")}
    with running(command, f"http://127.0.0.1:{port}/api", folders, cwd=tmp_path):
        visitor = Visitor(browser, "", width=1700, height=1200)
        page = visitor.page
        page.goto(f"http://127.0.0.1:{port}/lab/tree/page.ipynb?token=test")
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell .cm-content").first.click()
        page.keyboard.press("Control+Enter")
        expect(page.get_by_text(CompareModel().result.headline)).to_be_visible()
        before = visitor.picture()
        visitor.slider("cluster, p").press("PageDown")
        p = float(visitor.slider("cluster, p").input_value())
        assert p < 0.7
        expect(page.get_by_text(CompareModel(p=p).result.headline)).to_be_visible()
        page.wait_for_timeout(500)
        assert visitor.picture() != before
        page.get_by_text("More settings").first.click()
        page.get_by_role("spinbutton", name="Seed").fill("3")
        page.keyboard.press("Enter")
        expect(page.get_by_text(CompareModel(p=p, seed=3).result.headline)).to_be_visible()
        if Version(pn.__version__) >= Version("1.12"):  # earlier ones ask for three stylesheets
            assert not [problem for problem in visitor.problems if "outside request" in problem]
        visitor.context.close()
