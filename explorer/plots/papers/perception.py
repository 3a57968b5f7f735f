"""The perception paper's figures and table, in its layout."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from explorer.analysis import claims
from explorer.analysis.misleading_seeds import misleading_seeds
from explorer.core import counted
from explorer.datasets import PerceptionData
from explorer.experiments import printed
from explorer.experiments.perception import LABELS, SEED_SETS
from explorer.experiments.perception_tables import OVER_SEED_SETS, OVER_USERS
from explorer.perception.problem import DEFAULT_SETTINGS
from explorer.plots.misleading_seeds import seeds_chart
from explorer.plots.papers.page import OURS, PAPER, Section, grouped_table
from explorer.plots.perception_scores import histograms
from explorer.plots.static import static_html
from explorer.plots.tables import number, tag

_SCORE_NAMES = ("Recall", "Prec.", "F")
_FOR_SCALE = ("default", "label-spreading", "everything")


def seeds_section(seed: int) -> Section:
    misled = misleading_seeds("", DEFAULT_SETTINGS, False, seed)
    fair = misleading_seeds(misled.representative, DEFAULT_SETTINGS, False, seed)
    chart = seeds_chart(misled)
    truth, plain, _, lpe, npe = chart.facets
    panels = {
        "(a) Truth": truth,
        "(b) Misleading seeds": plain,
        "(c) Representative seeds": seeds_chart(fair).facets[1],
        "(d) Misleading seeds": lpe,
        "Misleading seeds": npe,
    }
    chart = replace(chart, facets=[replace(f, title=f"{name}\n{f.title}") for name, f in panels.items()])
    caption = "Simulated points. Seeds are framed, and left out of the scores."
    about = (
        f"{caption} The paper's figure is an illustration without numbers; this is a case that we built after it, "
        "and a best case for LPE. The user's groups are high and low, and her perception vectors say only which "
        "seeds are high. The last panel is not in the paper."
    )
    scores = pd.concat({"misleading": misled.to_frame(), "representative": fair.to_frame()}, names=["seeds"])
    return Section(
        printed.PERCEPTION_PAPER,
        "Figure 1",
        "seeds that mislead",
        [about],
        static_html(chart, 1280, 380),
        claims.of_misleading_seeds(misled, fair),
        {"perception-figure1": scores.reset_index("seeds").round(4)},
        {"perception-figure1": (chart, "Figure 1: seeds that mislead", caption)},
    )


def spread_section(spread: pd.DataFrame) -> Section:
    """Takes the table of `spreads`."""
    charts, folds = {}, list[Markup]()
    for data, table in spread.groupby("data", sort=False):
        shown = []
        for letter, over, methods in (("a", "users", OVER_USERS), ("b", "seed sets", OVER_SEED_SETS)):
            chart, title = (
                histograms(table[table["over"] == over], methods, over),
                f"({letter}) F over {over}",
            )
            caption = f"{data}. Seeds are left out of the scores."
            charts[f"perception-figure3{letter}-{data}"] = chart, f"Figure 3 {title}", caption
            shown += [tag("h4", title), static_html(chart, 280 * len(methods), 200)]
        folds.append(tag("details", tag("summary", data), *shown, **{} if folds else {"open": ""}))
    about = (
        "The paper's 100 users sorted photos; we could not get that data. Ours are the sets of Table 1, where the "
        f"bundled digits have simulated users. For (b), we draw {SEED_SETS} sets of seeds from the first user's true "
        f"groups. The paper counts the scores of at most {printed.POOR_F}. The table gives that number for OKM*, and "
        "how LPE and NPE change it. It says little on data where such scores are rare: with three groups that cover "
        "all items, putting every item in every group scores that much already."
    )
    return Section(
        printed.PERCEPTION_PAPER,
        "Figure 3",
        "how the score varies",
        [about],
        _poor_scores_table(spread) + Markup().join(folds),
        claims.of_spread(spread),
        {"perception-figure3": spread.round(4)},
        charts,
    )


def _poor_scores_table(spread: pd.DataFrame) -> Markup:
    columns = []
    rows: dict[str, list[object]] = {name: [name] for name in ("Paper: Mturk", *spread["data"].unique())}
    for over, falls in printed.FEWER_POOR.items():
        columns += [(f"Poor scores over {over}", LABELS[method], False) for method in ("okm*", *falls)]
        rows["Paper: Mturk"] += ["–", *(f"{-fall:.0%}" for fall in falls.values())]
        for data, plain, *others in claims.poor_scores(spread, over).itertuples(name=None):
            rows[data] += [plain, *(f"{n} ({n / plain - 1:+.0%})" if plain else n for n in others)]
    return grouped_table(columns, rows.values(), len(rows), "paper-first")


def comparison_section(sets: Sequence[PerceptionData], scores: pd.DataFrame) -> Section:
    """Takes the table of `comparisons`."""
    means = scores.groupby(["data", "method"], sort=False)[printed.SCORES].mean()
    ours = pd.concat({data.name: means.loc[data.name] for data in sets}, axis=1)
    methods = [*printed.PERCEPTION_SCORES.index, *_FOR_SCALE]
    both = pd.concat({PAPER: printed.PERCEPTION_SCORES, OURS: ours}, axis=1).loc[methods]
    columns = [
        (Markup("{}<br>{}").format(source, data), _SCORE_NAMES[printed.SCORES.index(score)], source == PAPER)
        for source, data, score in both.columns.to_frame().to_numpy()
    ]
    rows = (
        [LABELS[method], *(number(value, ".3f").removeprefix("0") for value in values)]
        for method, values in zip(methods, both.to_numpy(), strict=True)
    )
    about = [
        "The paper's three data sets and the supplement that describes its tuning were not to be had. Ours are other "
        "data, with the same settings for every set, so compare the steps between rows, not single cells. Ours are "
        "means over users, with the seeds left out.",
        "The last three rows are not in the paper. The last shows how much the score flatters: precision counts "
        "only items that the user put in some group. Our default also learns from the other users' seeds, and was "
        "developed with such digits in view.",
        "Two of the paper's F-scores do not follow from its own recall and precision, which give .617 for LPE+OKM* "
        "on Mturk, and .829 for LPE+CCSKL* on Citation.",
    ]
    sources = (
        tag(
            "li",
            tag("b", data.name),
            f": {counted(len(data.features), 'item')}, {counted(len(data.seeds.users), 'user')}. ",
            data.description,
        )
        for data in sets
    )
    return Section(
        printed.PERCEPTION_PAPER,
        "Table 1",
        "four baselines, alone and after LPE and NPE",
        about,
        grouped_table(columns, rows, 3, "dense") + tag("ul", *sources),
        claims.of_comparison(ours),
        {"perception-table1": means.reset_index().round(4), "perception-table1-users": scores.round(4)},
    )
