"""A class answers on loopback while the host watches: python -m benchmarks.classroom [--adaptive] [--crowd] [--k]

The peer is a bare Tornado server that commits one SQLite row a request, under the same class at the same time.
With --crowd there are 200 people, and with --k the number of clusters is given.
"""

import json
import random
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import numpy as np
import psutil
from tornado import ioloop, web

PEOPLE, JOINING_SECONDS, PACE_SECONDS, ANSWERS_EACH = 200 if "--crowd" in sys.argv else 60, 20, 3, 10
ASSETS = ("join.css", "join.js", "sorting.js", "elements.js", "icon.svg")
SHOWN = {"count": ".answer-count", "clusters": ".fitted-count"}
WATCH = """(selector) => {
    const find = (root) => root.querySelector(selector)
        ?? [...root.querySelectorAll("*")].reduce((found, e) => found ?? (e.shadowRoot && find(e.shadowRoot)), null);
    const counts = (window.seen ??= {})[selector] = [];
    let root = document;
    setInterval(() => {
        const count = find(root) ?? find(document);
        if (count) counts.push([Date.now() / 1000, +count.textContent.replaceAll(",", "")]);
        root = count?.getRootNode() ?? document;
    }, 50);
}"""


def serve_peer(port, folder):
    db = sqlite3.connect(f"{folder}/peer.sqlite", isolation_level=None)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE answers (body)")

    class Peer(web.RequestHandler):
        def get(self):
            self.finish({})

        def post(self):
            db.execute("INSERT INTO answers VALUES (?)", (self.request.body,))
            self.finish({})

    web.Application([("/", Peer)]).listen(int(port), "127.0.0.1")
    ioloop.IOLoop.current().start()


def main():
    from explorer.collect.records import Setup
    from explorer.collect.store import Store
    from explorer.datasets.study_items import make_shape_items
    from explorer.server.access import secret_url
    from tests.browser.harness import Visitor, chromium, free_port, running, serving
    from tests.browser.participant import Participant, client

    def open_page(study):
        person = Participant(server.url, study)
        for url in (person.url, *(f"{server.url}/assets/{name}" for name in ASSETS)):
            person.session.get(url).raise_for_status()
        person.labels = {}
        look(person)
        return person

    def look(person):
        """The true labels of the open question, from its pictures, which are fetched once each."""
        tokens = [item["image"] for item in person.turn["items"]]
        for token in set(tokens) - set(person.labels):
            person.labels[token] = truth[person.session.get(f"{server.url}/image/{token}").content]
        return [person.labels[token] for token in tokens]

    def take_part(number):
        rng, to_peer = random.Random(number), client()
        time.sleep(rng.uniform(0, JOINING_SECONDS))
        person = open_page(study)
        for _ in range(ANSWERS_EACH):
            time.sleep(PACE_SECONDS / 2)
            start = time.perf_counter()
            to_peer.post(peer_url, data=json.dumps(person.turn)).raise_for_status()
            peer_waits.append(time.perf_counter() - start)
            time.sleep(PACE_SECONDS / 2)
            seen = [label if rng.random() < 0.9 else rng.choice(labels) for label in look(person)]
            answer = "".join("lmj"[list(dict.fromkeys(seen)).index(label)] for label in seen)
            start = time.perf_counter()
            person.answer(answer.replace("lmm", "mll"), PACE_SECONDS).raise_for_status()
            look(person)
            waits.append(time.perf_counter() - start)

    def lags(selector):
        page.wait_for_function(f"seen['{selector}'].at(-1)[1] == {len(stored)}")
        when, counts = np.array(page.evaluate(f"seen['{selector}']")).T
        return when[np.searchsorted(counts, np.arange(len(stored)) + 1)] - stored

    def cpu_seconds(action, times):
        before = sum(psutil.Process(server.pid).cpu_times()[:2])
        for _ in range(times):
            action()
        return (sum(psutil.Process(server.pid).cpu_times()[:2]) - before) / times

    items, port, waits, peer_waits = make_shape_items(), free_port(), [], []
    truth, peer_url = {item.image: item.label for item in items}, f"http://127.0.0.1:{port}/"
    labels = sorted(set(truth.values()))
    with (
        tempfile.TemporaryDirectory() as folder,
        running([sys.executable, "-m", "benchmarks.classroom", "--peer", str(port), folder], peer_url),
        serving(env={"EXPLORER_DATA_DIR": folder}) as server,
        chromium() as browser,
        ThreadPoolExecutor(PEOPLE) as pool,
    ):
        store = Store(folder)
        spare, study = (
            store.create(Setup(adaptive="--adaptive" in sys.argv, k=3 if "--k" in sys.argv else 0), items)
            for _ in range(2)
        )
        opening = cpu_seconds(lambda: open_page(spare), 30)
        page = Visitor(browser, server.url).page
        page.goto(secret_url(study, urlsplit(server.url).netloc))
        page.wait_for_selector(".answer-count")
        for selector in SHOWN.values():
            page.evaluate(WATCH, selector)
        list(pool.map(take_part, range(PEOPLE)))
        stored = store.collected(study.id).times
        behind = {name: np.percentile(lags(selector), [50, 95, 100]) for name, selector in SHOWN.items()}
    ours, peers = (1000 * np.percentile(each, [50, 95]) for each in (waits, peer_waits))
    print(f"{len(stored)} of {PEOPLE * ANSWERS_EACH} answers stored")
    print(f"Next question with its pictures, median and p95: {ours.round()} ms (target 300)")
    print(f"The peer: {peers.round(1)} ms; ratios {(ours / peers).round(1)}")
    print(f"Server CPU to open the participant's page: {1000 * opening:.0f} ms (target 200)")
    for name, seconds in behind.items():
        print(f"Lag of the host's {name}, median, p95 and worst: {seconds.round(2)} s (target 2)")


if __name__ == "__main__":
    serve_peer(*sys.argv[2:]) if "--peer" in sys.argv else main()
