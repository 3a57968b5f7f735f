"""The manual's systemd unit, and the limits on each visitor behind a proxy."""

import asyncio
import itertools
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from requests.adapters import HTTPAdapter
from tornado.httpclient import AsyncHTTPClient
from tornado.httpserver import HTTPServer
from tornado.testing import bind_unused_port
from tornado.web import Application, RequestHandler

from explorer.collect.records import Item, Setup
from explorer.collect.store import Store
from explorer.server import access
from explorer.server.rates import RateLimit, visitor_names
from tests.browser.participant import client
from tests.server.recipe import block, make_key, moved, need, public_server, settings

MADE_UP = (f"10.0.{number // 256}.{number % 256}" for number in itertools.count())


def forgeries():
    """Headers that a visitor may send, a new set each time."""
    while True:
        yield {"X-Real-Ip": next(MADE_UP)}
        yield {"X-Forwarded-For": next(MADE_UP)}
        yield {"X-Real-Ip": next(MADE_UP), "X-Forwarded-For": f"{next(MADE_UP)}, {next(MADE_UP)}"}
        yield from ({"X-Real-Ip": "127.0.0.1"}, {"X-Real-Ip": "junk", "X-Forwarded-For": "junk"}, {})


def test_systemd_accepts_the_unit_and_only_root_reads_the_key(tmp_path):
    need("systemd-analyze")
    make_key(tmp_path)
    unit, file = moved(block("ini"), tmp_path), tmp_path / "cluster-explorer.service"
    file.write_text(unit)
    checked = subprocess.run(["systemd-analyze", "verify", file], capture_output=True, text=True)
    # A misspelt setting is only a warning, and the machine's other units may have their own.
    assert checked.returncode == 0 and file.name not in checked.stdout + checked.stderr, checked
    assert settings(unit, "User") == [block("sh", "apt").split()[-1]] and "HOST_KEY" not in unit
    assert settings(unit, "Restart") == ["on-failure"] and settings(unit, "WantedBy")
    (key_file,) = settings(unit, "EnvironmentFile")
    assert stat.S_IMODE((tmp_path / key_file).stat().st_mode) == 0o600


PROXIES = {
    "replaces X-Forwarded-For": lambda sent, address: sent | {"X-Forwarded-For": address},
    "sets X-Real-Ip": lambda sent, address: sent | {"X-Real-Ip": address},
    "adds to X-Forwarded-For": lambda sent, address: (
        sent | {"X-Forwarded-For": f"{sent.get('X-Forwarded-For', '')}, {address}".lstrip(", ")}
    ),
    "sets both": lambda sent, address: sent | {"X-Forwarded-For": address, "X-Real-Ip": address},
}


def allowed(requests, xheaders):
    """Which of these sets of headers get past a limit of five, as Tornado reads them."""
    rate = RateLimit(burst=5, per_second=0)

    class Limited(RequestHandler):
        def get(self):
            self.write(
                str(rate.allows(*visitor_names("127.0.0.1", self.request.remote_ip, self.request.headers)))
            )

    async def ask():
        (listener, port), server = (
            bind_unused_port(),
            HTTPServer(Application([("/", Limited)]), xheaders=xheaders),
        )
        server.add_socket(listener)
        replies = [
            await AsyncHTTPClient().fetch(f"http://127.0.0.1:{port}/", headers=each) for each in requests
        ]
        server.stop()
        return [reply.body == b"True" for reply in replies]

    # In a thread, since Playwright may have left an event loop running in this one.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, ask()).result()


@pytest.mark.parametrize("proxy", PROXIES)
def test_behind_any_proxy_each_visitor_has_one_limit_of_her_own(proxy):
    forward, victim = PROXIES[proxy], "192.0.2.2"
    sent = [dict.fromkeys(("X-Real-Ip", "X-Forwarded-For"), victim)] * 3 + [
        *itertools.islice(forgeries(), 18)
    ]
    passed = allowed([forward(each, "192.0.2.1") for each in sent] + [forward({}, victim)] * 6, xheaders=True)
    assert sum(passed[:-6]) == 5 and passed[-6:] == [True] * 5 + [False]


def test_without_xheaders_no_header_counts_for_the_visitor():
    assert sum(allowed(itertools.islice(forgeries(), 18), xheaders=False)) == 5


def test_one_ipv6_network_is_one_visitor():
    addresses = [f"2001:db8::{number}" for number in range(6)] + ["2001:db8:0:1::1"]
    addresses += [f"::ffff:192.0.2.{number}" for number in range(6)]
    passed = allowed([{"X-Forwarded-For": each} for each in addresses], xheaders=True)
    assert passed == [True] * 5 + [False] + [True] * 7


def test_refused_requests_under_new_names_do_not_make_the_limit_forget():
    rate = RateLimit(burst=1, per_second=0)
    assert rate.allows("one") and rate.allows("other")
    assert not any(rate.allows("one", str(number)) for number in range(30_000)) and not rate.allows("other")


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("only Linux has many loopback addresses")
    with public_server(tmp_path_factory.mktemp("public")) as server:
        yield server
        assert "Traceback" not in server.log() and server.key not in server.log()


def visitor(server, address):
    session, adapter = client(), HTTPAdapter()
    adapter.init_poolmanager(1, 1, source_address=(address, 0))
    session.mount("https://", adapter)
    session.verify = server.certificate
    return session


@pytest.mark.slow
def test_behind_caddy_made_up_headers_buy_no_tries_at_the_key_and_lock_nobody_out(public):
    guesser, host, url = visitor(public, "127.0.0.2"), visitor(public, "127.0.0.3"), f"{public.url}/host"
    as_the_host = [dict.fromkeys(("X-Real-Ip", "X-Forwarded-For"), "127.0.0.3")] * 12
    statuses = [
        guesser.post(url, data={"key": "wrong"}, headers=headers).status_code
        for headers in [*as_the_host, *itertools.islice(forgeries(), 30)]
    ]
    assert set(statuses) == {403, 429} and statuses.count(403) in (10, 11)
    assert access.HOST_COOKIE not in host.get(url, allow_redirects=False).cookies
    assert access.HOST_COOKIE in host.post(url, data={"key": public.key}, allow_redirects=False).cookies


@pytest.mark.slow
def test_behind_caddy_made_up_headers_buy_no_places_and_others_still_join(public):
    study = Store(public.data).create(Setup(), [Item(f"id{i}", str(i)) for i in range(9)])

    def join(session, headers):
        session.cookies.clear()
        return session.post(
            f"{public.url}/join/{study.join_code}/enter", json={}, headers=headers
        ).status_code

    greedy = visitor(public, "127.0.0.4")
    statuses = (join(greedy, headers) for headers in itertools.islice(forgeries(), 600))
    assert set(itertools.islice(statuses, 500)) == {200} and 429 in statuses
    assert join(visitor(public, "127.0.0.5"), {}) == 200
