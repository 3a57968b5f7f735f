"""The projects' cookie, on real servers on loopback."""

import html
import json
import re
import shutil
import time
from urllib.parse import urljoin

import pytest
from bokeh.util.token import get_token_payload

from explorer.server.browsers import COOKIE
from tests.browser.harness import ROOT, serving
from tests.browser.participant import client

KEY, BROWSER = "a key for the tests", {"Accept": "text/html"}
PROXIED = {"X-Forwarded-For": "192.0.2.7", "X-Forwarded-Proto": "http"}
RELEASE = ROOT / "tests/release/62c74de"
REPORTS = """
import json, panel
from explorer.core import InputError
from explorer.pages.study_access import Guest
from explorer.server.browsers import own_shelf
shelf, refusal = own_shelf(), ""
try:
    for name in panel.state.session_args.get("new", []):
        shelf.create(name.decode())
except InputError as error:
    refusal = str(error)
names = [entry.name for entry in shelf.entries()]
facts = {"names": names, "refusal": refusal, "user": panel.state.user, "may_host": Guest(True).may_host}
panel.Row("page").servable(title=json.dumps(facts | {"arguments": list(panel.state.session_args)}))
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """The app's own hooks without the slow warm-up, around a page whose title says what it saw."""
    (folder := tmp_path_factory.mktemp("light") / "apps").mkdir()
    (folder / "main.py").write_text(REPORTS)
    hooks = (ROOT / "apps/app_hooks.py").read_text().splitlines()
    (folder / "app_hooks.py").write_text("\n".join(line for line in hooks if "warm_up" not in line))
    return str(folder)


@pytest.fixture(scope="module")
def site(app, tmp_path_factory):
    """The release's projects fill all of its space."""
    folder = tmp_path_factory.mktemp("data")
    shutil.copy(RELEASE / "projects.sqlite", folder)
    env = {"EXPLORER_DATA_DIR": str(folder), "EXPLORER_HOST_KEY": KEY, "EXPLORER_PROJECTS_MB": "0"}
    with serving(app=app, env=env | {"EXPLORER_PUBLIC_URL": "https://example.org/cut/apps"}) as server:
        yield server
        assert "Traceback" not in server.log()


def seen(reply):
    return json.loads(html.unescape(re.search(r"<title>(.*)</title>", reply.text)[1]))


def source(reply):
    """With the session's token unpacked."""
    token = re.search(r'"token":\s*"([^"]+)"', reply.text)[1]
    return reply.text + str(get_token_payload(token))


@pytest.mark.slow
def test_the_releases_cookie_opens_its_projects_and_is_renewed(site):
    token = json.loads((RELEASE / "projects.json").read_text("utf-8"))["cookie"]
    for url in (site.url, f"{site.url}/"):
        reply = client().get(url, headers=BROWSER, cookies={COOKIE: token})
        assert "Dogs" in seen(reply)["names"] and not reply.history
        (cookie,) = reply.cookies
        assert (cookie.name, cookie.value, cookie.path) == (COOKIE, token, "/apps")
        assert cookie.has_nonstandard_attr("HttpOnly") and not cookie.secure
        assert cookie.expires - time.time() > 399 * 86400


@pytest.mark.parametrize("order", ["aabbab", "abbbaa", "abaabb", "aaabbb", "ababab"])
def test_two_new_tabs_get_one_identity(site, order):
    """Both ask before either has an answer. Then they take their turns in this order."""
    browser, options = client(), {"headers": BROWSER, "allow_redirects": False}
    replies = {tab: client().get(f"{site.url}?new={tab}", **options) for tab in "ab"}
    turns = dict.fromkeys("ab", 0)
    for tab in order:
        if turns[tab]:
            last = replies[tab]
            replies[tab] = browser.get(urljoin(last.url, last.headers["Location"]), **options)
        else:
            browser.cookies.update(replies[tab].cookies)
        turns[tab] += 1
    assert [reply.url for reply in replies.values()] == [f"{site.url}?new={tab}" for tab in "ab"]
    assert sorted(seen(browser.get(site.url))["names"]) == ["a", "b"]
    assert browser.cookies.keys() == [COOKIE]


def test_a_browser_that_refuses_cookies_gets_its_page(site):
    browser = client()
    reply = client().get(f"{site.url}?page=plan", headers=BROWSER, allow_redirects=False)
    reply = browser.get(urljoin(reply.url, reply.headers["Location"]), headers=BROWSER)
    assert seen(reply)["arguments"] == ["page"] and not reply.history


def test_behind_a_proxy_the_cookie_is_secure_and_has_the_public_path(site):
    (cookie,) = client().get(site.url, headers={"Host": "example.org", "X-Forwarded-Proto": "https"}).cookies
    assert cookie.secure and cookie.path == "/cut/apps"


def test_a_full_server_keeps_only_the_hosts_work(site):
    assert seen(client().get(f"{site.url}?new=mine"))["names"] == ["mine"]
    remote = client()
    remote.headers.update(PROXIED)
    assert "used up" in seen(remote.get(f"{site.url}?new=first"))["refusal"]
    remote.post(f"{site.url}/host", data={"key": KEY})
    assert seen(remote.get(f"{site.url}?new=second"))["names"] == ["second"]


@pytest.mark.slow
def test_no_cookie_is_in_the_source_also_with_a_login_and_a_prefix(app):
    options = "--prefix", "lab", "--basic-auth", "word", "--cookie-secret", "for the tests"
    with serving(*options, app=app) as server:
        host = client()
        login = host.get(server.url, headers=BROWSER).url
        assert "/lab/login" in login
        host.post(login, data={"username": "ada", "password": "word"})
        reply = host.get(f"{server.url}/host")
    assert seen(reply)["user"] == "ada" and seen(reply)["may_host"]
    paths = {cookie.name: cookie.path for cookie in host.cookies}
    assert paths[COOKIE] == "/lab/apps" and {"user", "explorer_host"} <= paths.keys()
    assert [cookie.name for cookie in host.cookies if cookie.value.strip('"') in source(reply)] == []
