"""The host's view of a live study, as HTML."""

import time
from collections.abc import Iterable, Sequence

import numpy as np
import segno
from markupsafe import Markup

from explorer.analysis.findings import alone, caution, is_fine_grained
from explorer.analysis.live_study import ALL, Live
from explorer.analysis.study_preview import Preview
from explorer.collect.records import SORT, LiveStudy
from explorer.core import counted
from explorer.crowd.clustering import UNASKED
from explorer.crowd.population import OUTLIER
from explorer.crowd.sorts.similarity import Similarity
from explorer.crowd.trust import DOUBTFUL
from explorer.crowd.truth import true_classes
from explorer.data import Items
from explorer.data.pictures import data_uri
from explorer.metrics.partitions import misplaced
from explorer.plots import palette
from explorer.plots.chart import Line
from explorer.plots.designs import figure
from explorer.plots.matrices import UNSEEN, Matrix, answer_cells, item_order, shaded_cells
from explorer.plots.tables import answer_legend, card, headline, notes_list, number, swatch, table, tag
from explorer.plots.trust import MOST_TILES

_COLOURS = {ALL: palette.SAME, 2: palette.DESIGN_COLOURS["E"], 3: palette.DESIGN_COLOURS["T_B"]}
TILE_SIDE = 192
_LONGEST_WORDS = 140
_STEPS = {
    "1. Start": "You get a QR code and a link to project. You can also try the study alone.",
    "2. People answer": "On their phones, with no account. They compare two or three items, or sort many into piles.",
    "3. Watch": "The answers turn into clusters, edges against triangles, at the seconds that they really took.",
}


def preview_gallery(preview: Preview, question: str) -> Markup:
    steps = tag("div", *(card(name, tag("p", text)) for name, text in _STEPS.items()), class_="steps")
    if not preview.items:
        how = "Upload images (files or a zip), or an items file with the columns item and text. The truth is optional."
        return headline("Bring your own items.") + tag("p", how) + steps
    items = preview.items
    tiles = (
        tag("img", src=data_uri(picture), alt="An item")
        if (picture := items.thumbnail(item, TILE_SIDE))
        else tag("span", items.text(item)[:_LONGEST_WORDS], class_="words")
        for item in items.ids[:MOST_TILES]
    )
    about = f"{preview.source}." + (f" The first {MOST_TILES} are shown." if len(items) > MOST_TILES else "")
    gallery = card(
        f"“{question}”", tag("div", *tiles, class_="tiles preview"), tag("p", about, class_="muted")
    )
    return headline(preview.headline) + gallery + notes_list(items.notes) + steps


def study_list(studies: Sequence[LiveStudy]) -> Markup:
    rows = (
        [
            tag("a", study.setup.title, href=f"?page=collect&study={study.id}"),
            f"{study.n_items:,}",
            time.strftime("%Y-%m-%d %H:%M", time.localtime(study.created)),
            "paused" if study.paused else "open",
        ]
        for study in studies
    )
    listed = tag("div", table(["Title", "Items", "Started", "State"], rows), class_="scrolling")
    return card("Your studies", listed) if studies else Markup()


def join_card(url: str) -> Markup:
    """The QR code, which fills the screen at a click, and the link."""
    cut = url.rfind("/join/") + 1
    code = Markup(segno.make(url, error="m", micro=False).svg_inline(omitsize=True, border=3, light="#fff"))
    return tag(
        "div",
        tag("h2", "Scan to join"),
        tag(
            "button", code, popovertarget="large", title="Enlarge the code", aria_label="Enlarge the QR code"
        ),
        tag("p", url[:cut], Markup("<wbr>"), url[cut:], class_="join-link"),
        tag("div", code, tag("p", url), id="large", popover="auto"),
        class_="join",
    )


def platform_card() -> Markup:
    how = "Each person needs a link with her own id. “Posting and people” has the address to paste into the platform."
    return tag("h2", "People join from your platform") + tag("p", how, style="margin-top:6px")


def link_button(label: str, href: str, **attributes: object) -> Markup:
    return tag("a", label, href=href, class_="link-button", **attributes)


def live_summary(live: Live) -> Markup:
    collected, found = live.tally.collected, live.findings
    answers = tag("span", f"{len(collected.answers):,}", class_="answer-count")
    figures = [
        figure(
            f"{collected.people:,}",
            "person" if collected.people == 1 else "people",
            "Browsers that have joined",
        ),
        figure(
            answers,
            "answer" if len(collected.answers) == 1 else "answers",
            f"And {collected.skipped:,} skipped",
        ),
    ]
    for size, part in live.tally.answers.items():
        name, symbol = live.tally.name(size), tag("sub", {2: "E", 3: "Δ"}.get(size, ""))
        seconds = live.tally.seconds(size)
        figures.append(
            figure(
                f"{seconds:.1f} s" if seconds else "–",
                Markup("t{}, per {}").format(symbol, name),
                f"The mean time, over {counted(len(part), name)}",
            )
        )
    share = "The share of pairs called “same”, {} the clusters found"
    figures.append(figure(number(found.p if found else None), "p, same inside", share.format("inside")))
    figures.append(figure(number(found.q if found else None), "q, same across", share.format("between")))
    state = "Paused" if live.tally.study.paused else "Target reached" if live.tally.study.accurate else ""
    paused = tag("span", state, class_="paused") if state else ""
    return tag(
        "div",
        tag("div", tag("h2", live.headline, paused), tag("p", live.verdict, class_="verdict")),
        tag("div", *figures, class_="figures"),
        class_="summary",
    )


def heatmap_titles(live: Live) -> Markup:
    if live.tally.study.setup.kind == SORT:
        sorts = counted(len(live.tally.collected.answers), "sort")
        return tag("div", tag("h3", f"Share put together, in {sorts}"), class_="titles")
    titles = (
        tag("h3", swatch(_COLOURS[size], counted(len(part), live.tally.name(size))))
        for size, part in live.tally.answers.items()
    )
    return tag("div", *titles, class_="titles")


def heatmaps(live: Live) -> list[Matrix]:
    labels = live.findings.clustering.labels if live.findings else None
    shown, caption = item_order("result", None, labels, len(live.items))
    names = [_name(live.items, row) for row in shown]
    return [
        Matrix(
            _share_cells(matrix, shown) if isinstance(matrix, Similarity) else answer_cells(matrix, shown),
            names,
            caption,
            None if labels is None else labels[shown],
        )
        for matrix in live.tally.matrices.values()
    ]


def _share_cells(similarity: Similarity, shown: np.ndarray) -> np.ndarray:
    cells = np.ix_(shown, shown)
    return np.where(similarity.unseen[cells], UNSEEN, shaded_cells(similarity.share[cells]))


def _matrix_legend(live: Live, *more: Markup) -> Markup:
    shares = live.tally.matrices.get(ALL)
    if not isinstance(shares, Similarity):
        return answer_legend(*more)
    meaning = tag("span", "Of those who sorted both cards, put together by")
    shades = (swatch(palette.shade(share), f"{share:.0%}") for share in (0, 0.5, 1))
    unseen = swatch(palette.UNSEEN, "not seen") if shares.unseen.any() else ""
    return tag("div", meaning, *shades, unseen, *more, class_="legend")


def error_lines(live: Live) -> list[Line]:
    is_split = len(live.tally.answers) > 1
    names = {size: f"{live.tally.name(size)}s alone" for size in live.tally.answers}
    names[ALL] = "both" if is_split else "all answers"
    dashes = {ALL: "dashed"} if is_split else {}
    return [
        Line(names[size], curve[:, 0], curve[:, 1], colour=_COLOURS[size], dash=dashes.get(size, "solid"))
        for size, curve in live.curves.items()
    ]


def picture_styles(items: Items) -> str:
    """The pictures as CSS classes, which travel once however often the tiles move."""
    pictured = ((row, items.thumbnail(items.ids[row], TILE_SIDE)) for row in _tiled(len(items)))
    return "".join(
        f".item{row}{{background-image:url({data_uri(image)})}}" for row, image in pictured if image
    )


def live_galleries(live: Live) -> Markup:
    n, truth = len(live.items), live.tally.collected.truth
    labels, marks, keys = np.full(n, UNASKED), np.full(n, "", object), []
    if live.findings:
        found = live.findings.clustering
        labels = found.labels
        marks[np.asarray(found.confidence) < DOUBTFUL] = "doubt"
        keys.append(tag("span", tag("i", class_="doubt"), f"item under {DOUBTFUL:.0%} sure", class_="swatch"))
        if truth is not None and live.findings.scores:
            classes = true_classes(found.items, truth)
            scored = np.flatnonzero(classes.notna().to_numpy() & (labels != UNASKED))
            marks[scored[misplaced(classes.iloc[scored], labels[scored])]] = "wrong"
            keys.append(tag("span", tag("i", class_="wrong"), "misplaced", class_="swatch"))
        if is_fine_grained(found):
            labels = np.where(alone(found), OUTLIER, labels)
    cards, tiled = [], np.array(_tiled(n))
    kind = "Guess" if live.findings and caution(live.findings.clustering) else "Cluster"
    in_order = sorted(set(labels[tiled].tolist()), key=lambda label: (label < 0, abs(label)))
    for label in in_order:
        name = {OUTLIER: "Alone", UNASKED: "Not shown yet"}.get(label, f"{kind} {label + 1}")
        title = swatch(
            palette.cluster_colour(label), f"{name} · {counted(int((labels == label).sum()), 'item')}"
        )
        tiles = (_tile(live.items, row, marks[row]) for row in tiled[labels[tiled] == label])
        cards.append(card(title, tag("div", *tiles, class_="tiles")))
    setup = live.tally.study.setup
    about = f"{setup.source}. " if setup.source else ""
    about += f"K = {setup.k} is given." if setup.k else "K is estimated."
    about += f" The galleries show {MOST_TILES} of the items." if n > MOST_TILES else ""
    fitted = live.findings.n_answers if live.findings else 0
    basis = (
        ("Answers in the clusters: ", tag("span", f"{fitted:,}", class_="fitted-count"), ". ")
        if fitted
        else ()
    )
    caption = tag(
        "div", _matrix_legend(live, *keys), tag("p", *basis, about, class_="muted"), class_="spread"
    )
    return caption + tag("div", *cards, class_="clusters")


def _tiled(n: int) -> Iterable[int]:
    return np.linspace(0, n - 1, min(n, MOST_TILES)).round().astype(int).tolist()


def _name(items: Items, row: int) -> str:
    """What people saw, as far as words can say it. An id or a file's name would mean nothing to them."""
    return items.texts[row][:_LONGEST_WORDS] or f"picture {row + 1}"


def _tile(items: Items, row: int, mark: str) -> Markup:
    if items.pictures[row]:
        return tag("span", class_=f"picture item{row} {mark}", role="img", title=_name(items, row))
    return tag("span", _name(items, row), class_=f"words {mark}")
