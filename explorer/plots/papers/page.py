"""The page: every claim with its verdict, and then each figure and table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

import pandas as pd
from markupsafe import Markup

from explorer.analysis.claims import Claim
from explorer.experiments.printed import CROWD_PAPER, PERCEPTION_PAPER
from explorer.plots.chart import Chart
from explorer.plots.labels import html_symbols
from explorer.plots.tables import tag

PAPER, OURS = "Paper", "Ours"
_PAPERS = {
    CROWD_PAPER: (
        "Crowd",
        "E asks about pairs, which the paper calls edges. T_E asks as many triangles as reveal the same number of "
        "pairs, and T_B as many as the same cost buys. VI is the distance from the true clusters: 0 is perfect. "
        "The paper's Figures 1 and 2 illustrate the questions and hold no results.",
    ),
    PERCEPTION_PAPER: (
        "Perception",
        "A user gives a few examples of each group, the seeds, and words that say why. LPE and NPE embed the items "
        "by those words, and a star marks a method that starts from the seeds. F joins recall and precision: 1 is "
        "perfect. The paper's Figure 2 is a screenshot and holds no results.",
    ),
}
_HOW_JUDGED = (
    "Each verdict is computed from this run. A claim holds if it does in every case that can tell, and in part if it "
    "does in at least half of them. Where the paper reports the size of an effect, a case counts if we find at least "
    "half of it. Numbers on grey are the papers', as printed. We had neither paper's own data, so a claim that fails "
    "here may still hold there."
)


@dataclass(frozen=True, eq=False)
class Section:
    """One figure or table. `tables` and `charts` (each with its title and caption) go beside the page, by file stem."""

    paper: str
    name: str
    title: str
    about: Sequence[str]
    body: Markup
    claims: Sequence[Claim]
    tables: Mapping[str, pd.DataFrame]
    charts: Mapping[str, tuple[Chart, str, str]] = field(default_factory=dict)


def papers_page(sections: Mapping[str, Section], notes: Iterable[str]) -> str:
    """An HTML file that needs no other. The keys of `sections` are their anchors."""
    title = "Two papers on clustering, reproduced"
    body = [tag("h1", title), *(tag("p", text) for text in (_HOW_JUDGED, *notes)), _overview(sections)]
    for paper, (name, terms) in _PAPERS.items():
        if own := [_section(key, section) for key, section in sections.items() if section.paper == paper]:
            body += [tag("h2", f"The {name.lower()} paper"), tag("p", tag("cite", paper), ".")]
            body += [tag("p", html_symbols(terms)), *own]
    metas = Markup(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    )
    styles = Markup(files("explorer.plots.papers").joinpath("page.css").read_text(encoding="utf-8"))
    head = tag("head", metas, tag("title", title), tag("style", styles))
    return f"<!doctype html>\n{tag('html', head, tag('body', *body), lang='en')}"


def grouped_table(
    columns: Sequence[tuple[object, str, bool]],
    rows: Iterable[Sequence[object]],
    rule_every: int,
    look: str = "",
) -> Markup:
    """A column is its group, its name and whether it is the paper's. A row begins with its own name."""
    groups = [group for group, _, _ in columns]
    looks = [
        f"{'first' if groups.index(group) == place else ''} {'paper' if is_printed else ''}".strip()
        for place, (group, _, is_printed) in enumerate(columns)
    ]
    over = (tag("th", group, colspan=groups.count(group), class_="first") for group in dict.fromkeys(groups))
    names = (tag("th", name, scope="col", class_=c) for (_, name, _), c in zip(columns, looks, strict=True))
    body = (
        tag(
            "tr",
            tag("th", name, scope="row"),
            *(tag("td", cell, class_=c) for cell, c in zip(cells, looks, strict=True)),
            class_="" if number % rule_every else "rule",
        )
        for number, (name, *cells) in enumerate(rows, 1)
    )
    head = tag("thead", tag("tr", tag("td"), *over), tag("tr", tag("td"), *names))
    return tag("div", tag("table", head, tag("tbody", *body), class_=look), class_="wide")


def _verdict(claim: Claim) -> Markup:
    return tag("span", claim.verdict.value, class_=f"verdict {claim.verdict.name.lower()}")


def _overview(sections: Mapping[str, Section]) -> Markup:
    names = ("Where", "The paper's claim", "In this run", "Why")
    rows = (
        tag(
            "tr",
            tag("th", tag("a", f"{_PAPERS[section.paper][0]}, {section.name}", href=f"#{key}"), scope="row"),
            *(tag("td", cell) for cell in (claim.text, _verdict(claim), html_symbols(claim.evidence))),
        )
        for key, section in sections.items()
        for claim in section.claims
    )
    head = tag("thead", tag("tr", *(tag("th", name, scope="col") for name in names)))
    return tag("div", tag("table", head, tag("tbody", *rows), class_="claims"), class_="wide")


def _section(key: str, section: Section) -> Markup:
    findings = (
        tag("li", _verdict(claim), " ", tag("b", claim.text, ". "), html_symbols(claim.evidence))
        for claim in section.claims
    )
    return tag(
        "section",
        tag("h3", f"{section.name}: {section.title}"),
        *(tag("p", html_symbols(text)) for text in section.about if text),
        section.body,
        tag("ul", *findings, class_="findings"),
        id=key,
    )
