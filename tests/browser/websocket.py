"""A visitor without a browser, who speaks Bokeh's protocol, for the tests and the lecture benchmark."""

import asyncio
import json
import re
import time

from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

from tests.browser.harness import PATIENCE_MS

PATIENCE_SECONDS = PATIENCE_MS / 1000


class Client:
    """`document` is the JSON text of the page as the server first sent it."""

    def __init__(self, socket):
        self.socket, self.inbox = socket, asyncio.Queue()
        self.reader = asyncio.create_task(self.read())

    @classmethod
    async def connect(cls, url, query=""):
        page = await AsyncHTTPClient(max_clients=100).fetch(
            f"{url}?{query}", request_timeout=PATIENCE_SECONDS
        )
        token = re.search(r'"token":\s*"([^"]+)"', page.body.decode())[1]
        return await cls.with_token(url, token)

    @classmethod
    async def with_token(cls, url, token):
        address = f"ws{url.removeprefix('http')}/ws"
        client = cls(await websocket_connect(address, subprotocols=["bokeh", token], max_message_size=2**28))
        await client.until('"ACK"')
        await client.send("PULL-DOC-REQ", {})
        client.document = await client.until('"roots"')
        return client

    async def read(self):
        while (message := await self.socket.read_message()) is not None:
            if isinstance(message, str):
                self.inbox.put_nowait(message)

    async def until(self, text):
        while text not in (message := await asyncio.wait_for(self.inbox.get(), PATIENCE_SECONDS)):
            pass
        return message

    async def send(self, kind, content):
        for part in ({"msgid": str(time.monotonic_ns()), "msgtype": kind}, {}, content):
            await self.socket.write_message(json.dumps(part))

    async def send_event(self, name, **values):
        event = {"type": "event", "name": name, "values": {"type": "map", "entries": list(values.items())}}
        sent = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}
        await self.send("PATCH-DOC", {"events": [sent]})
