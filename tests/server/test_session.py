"""Every update reaches a client of a real server, whenever it is made."""

import asyncio
import re

import pytest

from tests.browser.harness import serving
from tests.browser.websocket import Client

# Each request makes a burst of updates from a thread, while the client's own messages keep the socket busy.
APP = """
import threading, time
from functools import partial
import panel as pn
from bokeh.models import Div, PreText
from explorer.server.session import deliver_promptly, scheduler

text, schedule = PreText(text="update 0."), scheduler(pn.state.curdoc)
deliver_promptly(pn.state.curdoc)

def show(number):
    with pn.io.hold():
        text.text = f"update {number}."

def count(first, last):
    for number in range(first, last + 1):
        schedule(partial(show, number))
        time.sleep(0.0005)

def on_change(attribute, old, new):
    threading.Thread(target=count, args=(int(old) + 1, int(new))).start()

request = Div(text="0")
request.on_change("text", on_change)
pn.Column(text, request).servable()
"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    app = tmp_path_factory.mktemp("session") / "counter.py"
    app.write_text(APP)
    with serving(app=str(app)) as server:
        yield server.url
        assert "Traceback" not in server.log(), server.log()


async def count_to(client, last):
    request = re.search(r'"Div",\s*"id":\s*"([^"]+)"', client.document)[1]
    change = {"kind": "ModelChanged", "model": {"id": request}, "attr": "text", "new": str(last)}
    await client.send("PATCH-DOC", {"events": [change]})


def test_an_update_made_while_the_browser_draws_the_page_arrives(url):
    async def visit():
        client = await Client.connect(url)
        await count_to(client, 3)
        await asyncio.sleep(0.5)
        await client.send_event("document_ready")
        assert await client.until("update 3.")

    asyncio.run(visit())


@pytest.mark.slow
def test_the_last_update_of_a_burst_arrives(url):
    async def visit():
        client = await Client.connect(url)
        await client.send_event("document_ready")
        for last in range(4, 800, 4):
            await count_to(client, last)
            for _ in range(last % 7):
                await client.send("SERVER-INFO-REQ", {})
            assert await client.until(f"update {last}.")

    asyncio.run(visit())
