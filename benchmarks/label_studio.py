"""A batch through a real Label Studio on loopback, and back: python -m benchmarks.label_studio [PROGRAM]

Install `label-studio` in an environment of its own, and give the path of its program.
"""

import json
import sys
import tempfile

import numpy as np
import pandas as pd
from PIL import Image

from explorer.crowd import first_batch
from explorer.data.pictures import data_uri, picture_bytes
from explorer.files import Upload, read_answers, task_files
from tests.browser.harness import Visitor, chromium, free_port, running
from tests.browser.participant import client

LOGIN, TOKEN = {"email": "host@example.org", "password": "only-on-loopback-1"}, "a" * 40
QUIET = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
QUERIES, PER_TASK = 44, 20


def tall_pictures():
    colours = np.random.default_rng(0).integers(256, size=(10, 3)).tolist()
    pictures = [data_uri(picture_bytes(Image.new("RGB", (300, 1200), tuple(each)))) for each in colours]
    return pd.DataFrame({"image": pictures}, pd.Index([f"{number:03}" for number in range(10)], name="item"))


def right_answer(data, number):
    kinds = [int(data[f"item_{letter}{number}"]) % 3 for letter in "abc"]
    return "".join("ABC"[list(dict.fromkeys(kinds)).index(kind)] for kind in kinds)


def check_layout(url, project):
    with chromium() as browser:
        page = Visitor(browser, url).page
        page.goto(f"{url}/user/login")
        for name, text in LOGIN.items():
            page.locator(f"input[name={name}]").fill(text)
        page.keyboard.press("Enter")
        page.wait_for_url(lambda address: "login" not in address)
        page.goto(f"{url}/projects/{project}/data?labeling=1")
        picture = page.locator(".items img").first
        picture.wait_for()
        page.wait_for_timeout(2000)
        top = page.locator(".items").first.get_by_text("A", exact=True).bounding_box()["y"]
        height = page.get_by_text("All three are different").first.bounding_box()["y"] - top
        print(f"From the labels to the last choice: {height:.0f} pixels")
        assert height < 520


def main(program="label-studio"):
    items, port, api = tall_pictures(), free_port(), client()
    files = task_files(first_batch(items.index, QUERIES, 3), "label-studio", items=items)
    url, api.headers["Authorization"] = f"http://127.0.0.1:{port}", f"Token {TOKEN}"
    command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    command += ["--username", LOGIN["email"], "--password", LOGIN["password"], "--user-token", TOKEN]

    def call(path, body=None):
        reply = api.request("GET" if body is None else "POST", f"{url}/api/{path}", json=body)
        assert reply.ok, reply.text[:500]
        return reply

    with tempfile.TemporaryDirectory() as folder:
        command += ["--enable-legacy-api-token", "--data-dir", folder]
        with running(command, f"{url}/health", QUIET | {"LABEL_STUDIO_BASE_DATA_DIR": folder}, folder):
            config = files["label-studio-config.xml"].decode()
            project = call("projects", {"title": "Round trip", "label_config": config}).json()["id"]
            call(f"projects/{project}/import", json.loads(files["label-studio-tasks.json"]))
            check_layout(url, project)
            for task in call(f"tasks?project={project}&fields=all").json()["tasks"]:
                result = [
                    {"from_name": f"answer{n}", "to_name": f"image_a{n}", "type": "choices"}
                    | {"value": {"choices": [right_answer(task["data"], n)]}}
                    for n in range(1, PER_TASK + 1)
                ]
                call(f"tasks/{task['id']}/annotations", {"result": result, "lead_time": 100})
            for kind, suffix in {"JSON": "json", "JSON_MIN": "json", "CSV": "csv", "TSV": "tsv"}.items():
                export = call(f"projects/{project}/export?exportType={kind}").content
                answers = read_answers(Upload(f"export.{suffix}", export))
                pairs, kinds = answers.pairs(), np.array(answers.items, int) % 3
                assert len(answers) == QUERIES and np.array_equal(
                    pairs.same, kinds[pairs.first] == kinds[pairs.second]
                )
                print(f"{kind}: {len(answers)} answers, all as given")


if __name__ == "__main__":
    main(*sys.argv[1:])
