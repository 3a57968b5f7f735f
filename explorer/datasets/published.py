"""Real people's answers, downloaded from where their authors published them."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from explorer.core import MAX_FILE_BYTES, InputError, Progress, check_choice, counted, no_progress
from explorer.data.answers import ITEM_COLUMNS, Answers
from explorer.datasets.crowd_data import CrowdData
from explorer.files import read_answers

_BASE_URL = (
    "https://raw.githubusercontent.com/kitkatdafu/cognitive-overload-contextual-bias/"
    "fd37bfb2803ac97b569136bf3519e3abeee3b797/analysis/data/"
)
_CITATION = (
    'Yi Chen and Ramya Korlakai Vinayak, "Query Design for Crowdsourced Clustering: '
    'Effect of Cognitive Overload and Contextual Bias", WWW 2025.'
)
_TIMEOUT_SECONDS = 10
_DOGS = (("norfolk_terrier", 172), ("toy_poodle", 151), ("bouvier_des_flandres", 150))
_BIRDS = (
    ("laysan_albatross", 60), ("least_tern", 60), ("arctic_tern", 58),
    ("cardinal", 57), ("green_jay", 57), ("outlier", 50),
)  # fmt: skip


@dataclass(frozen=True)
class Published:
    """One published file. Its items are numbered from 0, class by class, in the order of `classes`."""

    title: str
    filename: str
    sha256: str
    classes: tuple[tuple[str, int], ...]
    citation: str = _CITATION


PUBLISHED: Mapping[str, Published] = MappingProxyType(
    {
        "dogs3-radio-pairs": Published(
            "Three dog breeds, in pairs",
            "radio-2-image-dogs3-2023.json",
            "bb86b903712a6a6f74bc0dfd9701971f7dab62900ac85645611bf1087b98472d",
            _DOGS,
        ),
        "dogs3-radio-triangles": Published(
            "Three dog breeds, in triangles",
            "radio-3-image-dogs3-2023.json",
            "95ea977eb3951c68f0fcb275693a9ef8c38383424694b536d64221486c8a0665",
            _DOGS,
        ),
        "birds5-drag-pairs": Published(
            "Five bird species and outliers, in pairs",
            "sd-rq-wp-2-birds5-2023.json",
            "82f8a723871d02a8f1c6b1dd57d4d0276650dfb5b9012f180d9be1c8184b148e",
            _BIRDS,
        ),
        "birds5-drag-triangles": Published(
            "Five bird species and outliers, in triangles",
            "sd-rq-wp-3-birds5-2023.json",
            "e2b99143e8308a7ce94118ea445a35f769c4ee271205aa8e972791ef958b12da",
            _BIRDS,
        ),
        "birds5-drag-quads": Published(
            "Five bird species and outliers, in fours",
            "sd-rq-wp-4-birds5-2023.json",
            "9c3f60ded2e8b4bd44438be0a97b8a95922cf39f919eff039ee06112cfae89cb",
            _BIRDS,
        ),
    }
)


def fetch_crowd(
    name: str,
    *,
    cache_dir: str | os.PathLike | None = None,
    base_url: str | None = None,
    progress: Progress = no_progress,
) -> CrowdData:
    """Download a published set of real answers, and keep it so that later calls work offline.

    A file whose SHA-256 checksum differs from the published one is refused.

    Parameters
    ----------
    name : a key of `PUBLISHED`, such as "dogs3-radio-pairs".
    cache_dir : where to keep the file; by default EXPLORER_CACHE_DIR, or else the user's cache folder.
    base_url : a mirror of the authors' folder; by default EXPLORER_DATA_URL, or else the original.
    progress : called now and then with the share done and a message.

    Returns
    -------
    The answers, the true class of each item, and the citation.
    """
    import pooch  # brings in requests, which nothing else needs

    source = PUBLISHED[check_choice("The data set", name, PUBLISHED)]
    folder = cache_dir or os.environ.get("EXPLORER_CACHE_DIR") or pooch.os_cache("cluster-explorer")
    base_url = base_url or os.environ.get("EXPLORER_DATA_URL") or _BASE_URL
    url = f"{base_url.rstrip('/')}/{source.filename}"
    path = _retrieve(source, url, Path(folder).expanduser(), progress)
    labels, sizes = zip(*source.classes, strict=True)
    items = pd.Index([str(number) for number in range(sum(sizes))], name="item")
    truth = pd.Series(np.repeat(labels, sizes), index=items, name="label")
    answers = _answers(json.loads(path.read_bytes())).with_items(items)
    progress(1.0, f"Read {counted(len(answers), 'answer')}")
    description = (
        f"{source.title}: {counted(len(answers), 'answer')} about {len(items)} photographs, given by "
        f"{counted(len(answers.worker_ids), 'crowd worker')} in 2023. The authors state no licence."
    )
    return CrowdData(name, answers, truth, description, source.citation, simulated=False)


def _retrieve(source: Published, url: str, folder: Path, progress: Progress) -> Path:
    import pooch
    import requests

    path = folder / source.filename

    def download(url: str, draft: str, _: object) -> None:
        progress(0.0, f"Downloading {source.filename}")
        with (
            requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as reply,
            Path(draft).open("wb") as file,
        ):
            reply.raise_for_status()
            length = reply.headers.get("Content-Length", "")
            total = int(length) if length.isdecimal() else 0
            for chunk in reply.iter_content(2**16):
                file.write(chunk)
                if file.tell() > MAX_FILE_BYTES:
                    break
                share = min(1.0, reply.raw.tell() / total) if total else 0.0
                progress(0.9 * share, f"Downloading {source.filename}")
        if pooch.file_hash(draft) != source.sha256:
            raise InputError(
                f"The file from {url} is not the published one: its checksum differs, so it was not kept. "
                "Try again; a network's sign-in page can cause this."
            )

    try:
        store = pooch.Pooch(folder, "", {source.filename: source.sha256}, {source.filename: url})
        store.fetch(source.filename, downloader=download)
    except requests.RequestException as error:
        reason = "no connection" if error.response is None else f"HTTP status {error.response.status_code}"
        raise InputError(
            f"Could not download {url} ({reason}). Check that you are online, "
            f"or get the file another way and save it as {path}."
        ) from error
    except OSError as error:
        raise InputError(
            f"Cannot keep downloads in {folder}. Set EXPLORER_CACHE_DIR to a folder that you can write to."
        ) from error
    return path


def _answers(records: list[dict[str, Any]]) -> Answers:
    """A record is one worker. Its entries without `clusters` are instructions and feedback."""
    rows = []
    for number, record in enumerate(records, 1):
        for entry in record["answer"]:
            if "clusters" not in entry:
                continue
            letter = {
                item: chr(ord("A") + at) for at, group in enumerate(entry["clusters"]) for item in group
            }
            shown = entry["originalOrder"]
            complete = all(item in letter for item in shown)
            rows.append(
                dict(zip(ITEM_COLUMNS, map(str, shown), strict=False))
                | {
                    "answer": "".join(letter[item] for item in shown) if complete else "",
                    "worker": f"w{number:03}",
                    "seconds": entry.get("timeElapsed", np.nan) / 1000,
                }
            )
    return read_answers(pd.DataFrame(rows))
