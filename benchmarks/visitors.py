"""A class on `compare` while one visitor runs Figure 5, all on loopback: python -m benchmarks.visitors [ROUNDS]

The visitors are websocket clients that speak Bokeh's protocol. The peer is one such visitor alone.
"""

import asyncio
import json
import re
import sys
import time

import numpy as np
import psutil

from explorer.models import CompareModel
from tests.browser.harness import serving
from tests.browser.websocket import Client

VISITORS, ARRIVAL_SECONDS, MOVES, SECONDS_BETWEEN_MOVES = 30, 20, 5, 5


class Student(Client):
    edits = 0

    @classmethod
    async def open(cls, url, query):
        student = await cls.connect(url, query)
        await student.send_event("document_ready")
        return student

    async def move(self, p):
        """Seconds until the clusters have arrived, and the headline that came with them."""
        while not self.inbox.empty():
            self.inbox.get_nowait()
        form, slider = find_slider(json.loads(self.document))
        self.edits += 1
        message = {"type": "map", "entries": [["edits", [[self.edits, slider, p]]]]}
        start = time.perf_counter()
        await self.send_event("data_event", model={"id": form}, data=message)
        headline = re.search(r"At this budget[^.]*\.", await self.until("At this budget"))[0]
        return time.perf_counter() - start, headline


def find_slider(node):
    attributes = node.get("attributes", {}) if isinstance(node, dict) else {}
    data = attributes.get("data") if attributes.get("class_name") == "Form" else None
    if data and "cluster, p" in (description := data["attributes"]["description"]):
        fields = json.loads(description)["root"]["children"]
        return node["id"], next(field["id"] for field in fields if field["label"].endswith("cluster, p"))
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return next(filter(None, map(find_slider, children)), None)


async def visit(url, number, pause=SECONDS_BETWEEN_MOVES):
    await asyncio.sleep(number * ARRIVAL_SECONDS / VISITORS)
    client, moves = await Student.open(url, "page=compare"), []
    for move in range(MOVES):
        # Each visitor has values of its own, so another's result would be noticed.
        p = round(0.5 + 0.002 * number + 0.07 * move, 3)
        await asyncio.sleep(pause if move == 0 else max(0, pause - moves[-1][1]))
        moves.append((p, *await client.move(p)))
    client.socket.close()
    return moves


def cpu_seconds(server):
    return sum(sum(process.cpu_times()[:2]) for process in (server, *server.children(recursive=True)))


async def run(url, server, rounds):
    alone = np.median([seconds for _, seconds, _ in await visit(url, 0, pause=0.5)])
    print(f"one visitor alone: {alone:.2f} s")
    for number in range(rounds):
        lecturer = await Student.open(url, f"page=curves&view=figure5&seed={number + 1}")
        moves = [
            move
            for visitor in await asyncio.gather(*(visit(url, v) for v in range(VISITORS)))
            for move in visitor
        ]
        median, p95 = np.percentile([seconds for _, seconds, _ in moves], [50, 95])
        lecturer.socket.close()
        await asyncio.sleep(3)
        before = cpu_seconds(server)
        await asyncio.sleep(2)
        busy = (cpu_seconds(server) - before) / 2
        checked = moves[:: len(moves) // 15]
        own = sum(CompareModel(p=p).result.headline == headline for p, _, headline in checked)
        await asyncio.sleep(32)  # Bokeh frees a session within 32 s of its last connection
        print(
            f"round {number + 1}: median {median:.2f} s, 95th percentile {p95:.2f} s ({p95 / alone:.1f}× alone); "
            f"{own} of {len(checked)} results the visitor's own; {busy:.0%} CPU 3 s after closing; "
            f"{server.memory_info().rss / 2**20:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    with serving() as running:
        asyncio.run(run(running.url, psutil.Process(running.pid), int(sys.argv[1]) if sys.argv[1:] else 3))
