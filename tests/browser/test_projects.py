import signal

import pytest
from playwright.sync_api import expect

from explorer.cli import main
from explorer.datasets import sample_path
from tests.browser.harness import Visitor, free_port, serving


@pytest.mark.slow
def test_work_outlives_reload_other_pages_a_restart_and_a_file(browser, tmp_path, capsys):
    port, env = free_port(), {"EXPLORER_DATA_DIR": str(tmp_path / "data")}
    with serving(port=port, env=env) as server:
        visitor = Visitor(browser, server.url)
        page = visitor.open("page=answers&view=clusters")
        with visitor.recomputing():
            visitor.upload("Upload answers", sample_path("pairs.csv"))
        name = page.get_by_label("Name of cluster 1")
        for text in ("cats", "oops"):
            name.fill(text)
            name.press("Enter")
        page.get_by_role("button", name="Undo").click()
        expect(name).to_have_value("cats")
        name.fill("dogs")
        name.press("Enter")
        expect(page.locator("a.project")).to_have_text("Project: pairs.csv")
        page.reload()
        expect(name).to_have_value("dogs")
        page.get_by_role("button", name="Undo").click()
        expect(name).to_have_value("cats")
        expect(page.locator("a.project")).to_have_text("Project: pairs.csv")
        page.reload()
        expect(name).to_have_value("cats")
        other_tab = visitor.context.new_page()
        other_tab.goto(f"{server.url}?page=projects")
        other_tab.get_by_role("button", name="New project").click()
        expect(other_tab.get_by_label("Open project")).to_have_value("Untitled project")
        page.get_by_role("link", name="Plan a budget", exact=True).click()
        expect(page.get_by_text("Your pilot has 3,000 answers")).to_be_visible()
        other_tab.get_by_role("button", name="Delete…").first.click()
        other_tab.get_by_role("button", name="Delete for good").click()
        expect(other_tab.get_by_label("Open project")).to_have_value("pairs.csv")
        other_tab.close()
        page.go_back()
        expect(name).to_have_value("cats")

        stranger = Visitor(browser, server.url)
        stranger.open(page.url.partition("?")[2])
        expect(stranger.page.get_by_label("Name of cluster 1")).to_have_value("")
        stranger.context.close()

        address, _, project = page.url.partition("&project=")
        visitor.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.locator("summary", has_text="Share").click()
        page.get_by_role("button", name="Copy link").click()
        expect(page.get_by_text("Link copied")).to_be_visible()
        assert project and page.evaluate("navigator.clipboard.readText()") == address

        server.send_signal(signal.SIGSTOP)
        try:
            expect(page.locator(".connection-lost")).to_contain_text("not answering")
        finally:
            server.send_signal(signal.SIGCONT)
        expect(page.locator(".connection-lost")).to_have_count(0)
        visitor.wait_until_ready()
    expect(page.locator(".connection-lost")).to_be_visible()
    with serving(port=port, env=env) as server:
        expect(page.locator(".connection-lost")).to_have_count(0)
        expect(name).to_have_value("cats")
        visitor.wait_until_ready()
        clusters, file = visitor.download("Clusters"), tmp_path / "saved.zip"
        file.write_bytes(visitor.download("Project file"))

        page = visitor.open("page=projects")
        page.get_by_role("button", name="Delete…").click()
        page.get_by_role("button", name="Delete for good").click()
        expect(page.get_by_text("There is none yet")).to_be_visible()
        visitor.upload("Open any file", file)
        expect(page.get_by_text("saved.zip is a saved project")).to_be_visible()
        expect(name).to_have_value("cats")
        visitor.context.close()
    try:
        main(["project", str(file), "--page", "answers"])
    except SystemExit as stop:
        assert stop.code == 0
    assert capsys.readouterr().out.splitlines() == clusters.decode("utf-8-sig").splitlines()


@pytest.mark.slow
def test_an_old_result_is_neither_saved_nor_downloaded(visitor):
    page = visitor.open("page=recovery")
    visitor.choose("Solver", "cvxpy")
    expect(page.get_by_text("old or incomplete")).to_be_visible()
    page.locator("summary", has_text="Share").click()
    page.get_by_role("button", name="Save as one HTML file").click()
    expect(visitor.alert).to_contain_text("Not saved")


@pytest.mark.slow
def test_after_cancel_nothing_claims_to_be_at_work_and_any_change_starts_again(visitor):
    page = visitor.open("page=compare&n=1500&k=8")
    visitor.choose("Method", "Convex")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("old or incomplete")).to_be_visible()
    expect(visitor.headline).not_to_contain_text("Clustering…")
    visitor.choose("Item order", "Shuffled")
    page.get_by_role("button", name="Cancel").click()


@pytest.mark.slow
def test_on_a_phone_the_settings_close_again(visit):
    page = visit(width=390, height=800).open("page=answers")
    page.get_by_role("button").first.click()
    page.get_by_role("button", name="Close the settings").click()
    expect(page.get_by_text("Upload answers", exact=True)).not_to_be_visible()


@pytest.mark.parametrize(("width", "toggle"), [(390, "Open drawer"), (800, "Close drawer")])
@pytest.mark.slow
def test_a_phone_arrives_at_open_settings_only_if_they_fit_beside_the_page(visit, width, toggle):
    page = visit(width=width, user_agent="Mozilla/5.0 (Android 15; Mobile)").open("page=collect")
    expect(page.get_by_role("button", name=toggle)).to_be_visible()


@pytest.mark.slow
def test_two_new_tabs_at_once_have_the_same_projects(visitor):
    tabs = []
    visitor.context.on("page", lambda tab: tabs.append(tab))
    with visitor.context.expect_page(lambda _: len(tabs) == 2):
        visitor.page.evaluate("url => [1, 2].forEach(() => open(url))", f"{visitor.url}?page=projects")
    for tab in tabs:
        tab.get_by_role("button", name="New project").click()
        expect(tab.get_by_label("Open project")).to_be_visible()
    page = visitor.open("page=projects")
    expect(page.get_by_role("button", name="Save as file")).to_have_count(2)
    assert [cookie["name"] for cookie in visitor.context.cookies()] == ["explorer_projects"]
    assert page.evaluate("document.cookie") == ""


def test_a_new_project_is_listed(visitor):
    page = visitor.open("page=projects")
    expect(page.get_by_text("There is none yet")).to_be_visible()
    page.get_by_role("button", name="New project").click()
    expect(page.get_by_label("Open project")).to_have_value("Untitled project")


@pytest.mark.slow
def test_two_tabs_show_each_others_names_and_batches(visitor, tmp_path):
    rows = sample_path("triangles.csv").read_text().splitlines()
    for name, part in (("first.csv", rows[1:-100]), ("second.csv", rows[-100:])):
        (tmp_path / name).write_text("\n".join([rows[0], *part]))
    page = visitor.open("page=projects")
    visitor.upload("Open any file", tmp_path / "first.csv")
    expect(page.get_by_text("first.csv holds")).to_be_visible()
    tabs = [visitor.open("page=answers&view=clusters"), visitor.context.new_page()]
    tabs[1].goto(page.url)
    for number, tab in enumerate(tabs, start=1):
        tab.get_by_label(f"Name of cluster {number}").fill(f"from tab {number}")
        tab.get_by_label(f"Name of cluster {number}").press("Enter")
        expect(tabs[number % 2].get_by_label(f"Name of cluster {number}")).to_have_value(f"from tab {number}")
    visitor.upload("Upload answers", tmp_path / "second.csv")
    page.get_by_role("button", name="Add to them").click()
    expect(tabs[1].get_by_text("first.csv + second.csv").first).to_be_visible()
    tabs[1].get_by_role("button", name="Undo").click()
    expect(page.get_by_text("second.csv")).to_have_count(0)
    expect(page.get_by_label("Name of cluster 2")).to_have_value("from tab 2")


@pytest.mark.slow
def test_a_lessons_link_opens_the_lessons_data_and_leaves_the_project_alone(visitor):
    page = visitor.open("page=projects")
    visitor.upload("Open any file", sample_path("perception-texts.csv"))
    expect(page.locator("a.project")).to_have_text("Project: perception-texts.csv")
    visitor.open("page=lessons&lesson=seeds-and-words&guess=own")
    page.get_by_role("link", name="with these settings").click()
    for _ in range(2):
        expect(visitor.headline).to_contain_text("user02")
        expect(visitor.alert).to_be_hidden()
        page.reload()
    visitor.open("page=perception")
    expect(visitor.headline).to_contain_text("The data suggests")
