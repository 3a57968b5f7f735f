"""Galleries of clusters, uncertain items, confusable clusters, workers and queries, as HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.analysis.answers import Analysis
from explorer.analysis.findings import alone, caution, is_fine_grained
from explorer.core import counted
from explorer.crowd import Batch, Clustering
from explorer.crowd.clustering import UNASKED
from explorer.crowd.trust import ALIKE, DOUBTFUL, HARD, UNCLEAR
from explorer.data import Items
from explorer.data.pictures import data_uri
from explorer.plots import palette
from explorer.plots.tables import card, number, swatch, table, tag

MOST_TILES, _MOST_PAIRS, _MOST_ANSWERS = 200, 6, 40
_PLACED_BY = {"features": ", never asked about", "pin": ", pinned by you"}
Names = Mapping[int, str]
_ROWS = 12


def cluster_title(label: int, names: Names) -> str:
    return names.get(label) or {-1: "Outliers", -2: "No answers"}.get(label, f"Cluster {label + 1}")


@dataclass(frozen=True)
class ItemTiles:
    """Draws an item as its picture, its text or its id. A web address is loaded only with `web_images`."""

    items: Items
    web_images: bool

    def source(self, item: str) -> str:
        """The `src` of the item's small picture; empty if it has none."""
        if thumbnail := self.items.thumbnail(item):
            return data_uri(thumbnail)
        return self.items.address(item) if self.web_images else ""

    def find(self, wanted: str) -> list[int]:
        """The rows of the items whose id or text holds every word of `wanted`, in any letter case."""
        words = wanted.casefold().split()
        if not words:
            return list(range(len(self.items)))
        texts = (
            f"{item} {text}".casefold() for item, text in zip(self.items.ids, self.items.texts, strict=True)
        )
        return [row for row, text in enumerate(texts) if all(word in text for word in words)]

    def draw(self, item: str, about: str = "", kind: str = "") -> Markup:
        text, tip = self.items.text(item), ", ".join(filter(None, [f"Item {item[:200]}", about]))
        tip += f": {text[:500]}" if text else ""
        if source := self.source(item):
            return tag(
                "img",
                src=source,
                alt=item[-60:],
                title=tip,
                class_=kind,
                data_item=item,
                loading="lazy",
                referrerpolicy="no-referrer",
            )
        return tag("span", text[:140] or item[-60:], title=tip, class_=f"text {kind}" if text else kind)


def cluster_gallery(clustering: Clustering, label: int, rows: np.ndarray, item_tiles: ItemTiles) -> Markup:
    """The members in `rows`, surest first. Of a large cluster, both ends."""
    confidence = None if clustering.contradicted else clustering.confidence
    about = counted(len(rows), "item")
    if confidence is None or label < -1:
        tiles = [item_tiles.draw(clustering.items[row]) for row in rows[:MOST_TILES]]
        gap = len(tiles)
    else:
        if not caution(clustering):
            about += f", {(1 - confidence[rows]).sum():,.1f} expected to be misplaced"
        placed_by = np.full(len(confidence), "") if clustering.placed_by is None else clustering.placed_by
        ranked, gap = rows[np.argsort(-confidence[rows], kind="stable")], MOST_TILES * 3 // 4
        tiles = [
            item_tiles.draw(
                clustering.items[row],
                f"{confidence[row]:.0%} sure{_PLACED_BY.get(placed_by[row], '')}",
                f"{'doubt' if confidence[row] < DOUBTFUL else ''} {placed_by[row]}".strip(),
            )
            for row in np.r_[ranked[:gap], ranked[gap:][gap - MOST_TILES :]]
        ]
    if len(rows) > len(tiles):
        tiles.insert(
            gap, tag("span", f"… {len(rows) - len(tiles):,} more in the download …", class_="text unscored")
        )
    return tag("div", swatch(palette.cluster_colour(label), about), class_="muted") + tag(
        "div", *tiles, class_="gallery photos wall", tabindex=0
    )


def confusable_card(analysis: Analysis, names: Names) -> Markup:
    """Empty for mere guesses, and for small clusters, which have too few pairs between them, unless some are hard."""
    pairs, found = analysis.confusable, analysis.clustering
    if is_fine_grained(found):
        pairs = pairs[pairs["verdict"] == HARD]
    if pairs.empty or caution(found):
        return Markup()
    hard, unclear = (int((pairs["verdict"] == verdict).sum()) for verdict in (HARD, UNCLEAR))
    title = f"{counted(hard, 'pair')} of clusters that the crowd can hardly tell apart"
    if not hard:
        title = (
            "No two clusters are known to be confused" if unclear else "The crowd tells the clusters apart"
        )
    first = pairs.sort_values("verdict", key=lambda verdicts: verdicts != HARD, kind="stable").head(
        _MOST_PAIRS
    )
    rows = (
        [
            Markup(" and ").join([_cluster(pair["cluster_a"], names), _cluster(pair["cluster_b"], names)]),
            *(number(pair[f"same_{where}"], ".0%") for where in ("inside_a", "inside_b", "between")),
            f"{pair['pairs_between']:,}",
            tag("b", HARD, class_="warning") if pair["verdict"] == HARD else pair["verdict"],
        ]
        for pair in first.to_dict("records")
    )
    how = (
        f"The share of “same” answers. Hard means that it is at least {ALIKE:.0%} as high between as inside."
    )
    if len(pairs) > len(first):
        how += f" The {len(first)} most alike of {len(pairs):,} pairs; the download has all."
    header = ["Clusters", "Inside the first", "Inside the second", "Between", "Pairs between", "Verdict"]
    return card(title, tag("p", how, class_="muted"), table(header, rows))


def uncertain_list(
    items: pd.DataFrame, evidence: pd.DataFrame, sizes: np.ndarray, item_tiles: ItemTiles, names: Names
) -> Markup:
    """A line for each item, which opens to show its answers. `sizes` are the clusters'."""
    lines = [
        tag(
            "div",
            *(tag("span", name) for name in ("Item", "Placed in", "Runner-up", "")),
            class_="line muted",
        )
    ]
    for entry in items.to_dict("records"):
        item = entry["item"]
        answers = evidence[evidence["item"] == item]
        tile = item_tiles.draw(item)
        name = tag("span", item[-60:], class_="unscored") if tile.startswith("<img") else ""
        if _label(entry["cluster"]) >= 0 and sizes[_label(entry["cluster"])] == 1:
            place = tag("div", "Alone: ", tag("b", f"{entry['confidence']:.0%}"))
        else:
            place = _candidate(entry["cluster"], entry["confidence"], answers, names)
        # Under half a percent, the runner-up is as good as any other cluster.
        runner_up = entry["runner_up"] if entry["runner_up_probability"] >= 0.005 else ""
        summary = tag(
            "summary",
            tag("div", tile, name, class_="gallery photos"),
            place,
            _candidate(runner_up, entry["runner_up_probability"], answers, names),
            tag("span", counted(answers["query"].nunique(), "answer"), class_="opener"),
            class_="line",
        )
        lines.append(tag("details", summary, answers_about(answers, item_tiles, names)))
    return tag("div", *lines, class_="uncertain")


def answers_about(answers: pd.DataFrame, item_tiles: ItemTiles, names: Names) -> Markup:
    """One item's rows of `answers_behind`."""
    return tag(
        "div",
        *(_compared(answers, said, item_tiles, names) for said in ("same", "different")),
        class_="cards",
    )


def workers_table(shown: pd.DataFrame, everyone: pd.DataFrame) -> Markup:
    """Intervals on scales that hold all the workers, so that pages compare."""
    reach = max(float(everyone[["bias_low", "bias_high"]].abs().max().max()), 1.0)
    skill = (min(float(everyone["skill_low"].min()), 0.0), max(float(everyone["skill_high"].max()), 2.0))
    header = [
        "Worker",
        "Answers",
        "Skill",
        _axis(skill, {0: "0 random", 1: "1", 1.75: "sharper →"}),
        "Bias",
        _axis((-reach, reach), {-0.6 * reach: "← “different”", 0: "0", 0.6 * reach: "“same” →"}),
        "Chance of random clicking",
    ]
    rows = (
        [
            tag("span", worker["worker"] or "(unknown)", class_="clipped", title=worker["worker"]),
            f"{worker['answers']:,}",
            number(worker["skill"]),
            _interval(worker, "skill", skill, (0, 1)),
            number(worker["bias"], "+z.2f"),
            _interval(worker, "bias", (-reach, reach), (0,)),
            tag("span", number(worker["random"], ".0%"), class_="warning" if worker["random"] > 0.5 else ""),
        ]
        for worker in shown.to_dict("records")
    )
    return tag("div", table(header, rows), class_="workers")


def _label(spelled: str) -> int:
    return -1 if spelled == "outlier" else int(spelled) - 1


def _cluster(spelled: str, names: Names) -> Markup:
    return swatch(palette.cluster_colour(_label(spelled)), cluster_title(_label(spelled), names))


def _candidate(cluster: str, chance: float, answers: pd.DataFrame, names: Names) -> Markup:
    if not cluster:
        return tag("div", "–")
    said = answers.loc[answers["other_cluster"] == cluster, "answer"]
    tally = f"“same” in {(said == 'same').sum():,} of {counted(len(said), 'comparison')} with its members"
    tally = tally if len(said) else "never compared with its members"
    return tag(
        "div", _cluster(cluster, names), ": ", tag("b", f"{chance:.0%}"), tag("p", tally, class_="muted")
    )


def _compared(answers: pd.DataFrame, said: str, item_tiles: ItemTiles, names: Names) -> Markup:
    chosen, parts = answers[answers["answer"] == said], []
    for cluster, rows in chosen.head(_MOST_ANSWERS).groupby("other_cluster"):
        tiles = (
            item_tiles.draw(
                row["other_item"],
                f"answer {row['query']:,} by {row.get('worker') or 'an unknown worker'}",
            )
            for row in rows.to_dict("records")
        )
        parts.append(tag("div", _cluster(str(cluster), names), tag("div", *tiles, class_="gallery photos")))
    if len(chosen) > _MOST_ANSWERS:
        parts.append(tag("div", f"The first {_MOST_ANSWERS}; the download has all.", class_="muted"))
    return card(
        f"“{said.capitalize()}”: {counted(len(chosen), 'time')}", tag("div", *parts, class_="compared")
    )


def _left(value: float, scale: tuple[float, float]) -> str:
    return f"{100 * (value - scale[0]) / (scale[1] - scale[0]):.1f}%"


def _axis(scale: tuple[float, float], ticks: Mapping[float, str]) -> Markup:
    return tag(
        "div",
        *(tag("span", text, style=f"left:{_left(at, scale)}") for at, text in ticks.items()),
        class_="interval",
    )


def _interval(worker: Mapping, name: str, scale: tuple[float, float], marks: Sequence[float]) -> Markup:
    mean, low, high = (worker[name + end] for end in ("", "_low", "_high"))
    return tag(
        "div",
        *(tag("u", style=f"left:{_left(mark, scale)}") for mark in marks),
        tag("i", style=f"left:{_left(low, scale)};width:{_left(scale[0] + high - low, scale)}"),
        tag("b", style=f"left:{_left(mean, scale)}"),
        class_="interval",
        title=f"{name.capitalize()} {mean:z.2f}; 90% interval {low:z.2f} to {high:z.2f}",
    )


def batch_preview(batch: Batch, names: Mapping[int, str], items: Items) -> Markup:
    """The items that it asks about most, and its first queries."""
    found, uses = batch.clustering, np.bincount(batch.queries.ravel(), minlength=len(batch.items))
    single = alone(found)

    def item(position: int) -> Markup:
        name = batch.items[position]
        return swatch(palette.cluster_colour(found.labels[position]), items.text(name)[:80] or name[:40])

    def standing(position: int) -> str:
        if found.labels[position] == UNASKED or found.confidence is None:
            return "no answer yet"
        if caution(found):
            return "not known"
        place = "Alone" if single[position] else cluster_title(found.labels[position], names)
        return f"{place}, {found.confidence[position]:.0%} sure"

    most = [(item(at), standing(at), uses[at]) for at in np.argsort(-uses, kind="stable")[:_ROWS] if uses[at]]
    first = [(row + 1, *map(item, query)) for row, query in enumerate(batch.queries[:_ROWS])]
    return tag(
        "div",
        card(
            f"Asked about most, of {counted(int(np.count_nonzero(uses)), 'item')}",
            table(["Item", "Now", "Queries"], most),
        ),
        card(
            "The first queries", table(["", *("First", "Second", "Third")[: batch.queries.shape[1]]], first)
        ),
        class_="cards halves batch",
    )
