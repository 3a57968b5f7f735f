"""What `crowd` says about its result, and its table of match probabilities."""

import numpy as np
import pandas as pd

from explorer.analysis.findings import likely_range
from explorer.analysis.sorts import SortAnalysis, tables, verdicts
from explorer.core import counted
from explorer.crowd import Answers, Clustering, SourceComparison, disagreements, summarise
from explorer.crowd.clustering import NO_STRUCTURE, SMALL_CLUSTERS
from explorer.crowd.methods import are_shares
from explorer.crowd.sorts.piles import Piles
from explorer.crowd.truth import gives_classes, is_pairs
from explorer.data.two_tables import truth_about

_MOST_SIZES, _MOST_PAIRS, _WIDTH, _SURE = 8, 10, 44, 0.9
_MOST_GROUPS = 30


def described(answers: Answers, piles: Piles | None, truth: pd.Series | None, seed: int) -> str:
    if piles is not None:
        counts = piles.pile_counts
        fewest = f"{counts.min()} to " if counts.min() < counts.max() else ""
        made = fewest + counted(int(counts.max()), "pile")
        return f"{counted(len(piles), 'sort')} of {counted(piles.n_items, 'item')}, with {made} each"
    if are_shares(answers):
        return f"the similarities of {counted(len(answers), 'pair')} of {counted(answers.n_items, 'item')}"
    return str(summarise(answers, truth, seed))


def sort_lines(analysis: SortAnalysis) -> list[str]:
    """Each group with its name and stability, and then the findings on how sure they are."""
    groups, lines = tables.groups(analysis), []
    for group in groups.head(_MOST_GROUPS).to_dict("records"):
        stability = f"{verdicts.stability_word(group['stability'])} ({group['stability']:.2f})"
        title = f"Group {group['group']} {_shown(group['name'], '')}".rstrip()
        lines.append(
            f"  {title}: {counted(group['size'], 'item')}, {stability}: {_shown(group['items'], '')}"
        )
    if len(groups) > _MOST_GROUPS:
        lines.append(f"  And {len(groups) - _MOST_GROUPS:,} more.")
    return [*lines, verdicts.torn(analysis), verdicts.camps(analysis), verdicts.more_people(analysis)]


def result_lines(found: Clustering) -> list[str]:
    if found.structure == NO_STRUCTURE:
        output = f"is only a guess: {found}" if found.sizes.max(initial=0) > 1 else "has every item alone"
        return [*found.notes, f"No structure shows in the answers. The output {output}."]
    lines = [*found.notes, f"Found {found}."]
    if found.k > 12:
        lines.append(f"Sizes: {_sizes(found.sizes)}.")
    if found.expected_misplaced is not None and not found.contradicted and (found.k > 1 or found.k_estimated):
        expected, likely = counted(round(found.expected_misplaced), "misplaced item"), likely_range(found)
        lines.append(f"Expect about {expected}" + (f" ({likely})." if likely else "."))
    return lines


def source_lines(sources: SourceComparison, answers: Answers, found: Clustering) -> list[str]:
    table = sources.table.rename_axis(None).rename(columns={"held_out": "foretells", "error": "±"})
    lines = [*table.to_string(float_format="{:z.2f}".format).splitlines(), sources.verdict]
    if len(disputed := disagreements(answers, found)["item"]):
        first = ", ".join(_shown(item, "") for item in disputed.head(_MOST_PAIRS))
        lines.append(
            f"People and features disagree on {counted(len(disputed), 'item')}, most of all on {first}."
        )
    return lines


def score_lines(found: Clustering, answers: Answers, truth: pd.Series) -> list[str]:
    lines, truth = [], truth_about(answers.items, truth)
    if gives_classes(truth):
        scores = found.score(truth)
        lines.append(f"Against the truth: {scores}.")
        if unscored := answers.n_items - scores.n_items:
            why = (
                "Left out of those scores, for lack of"
                if is_pairs(truth)
                else "Not scored, for lack of a true class or"
            )
            lines.append(f"{why} an answer: {counted(unscored, 'item')}.")
    if is_pairs(truth) or found.structure == SMALL_CLUSTERS or truth.nunique() ** 2 > len(truth):
        lines.append(f"Pairs against the truth: {found.score_pairs(truth, answers)}.")
    named = pd.Index(truth.index.to_frame().to_numpy().ravel()).unique()
    if unknown := int((~named.isin(answers.items)).sum()):
        so = "their matches count as missed" if is_pairs(truth) else "not scored"
        lines.append(f"In the truth but not in the answers, so {so}: {counted(unknown, 'item')}.")
    return lines


def with_texts(pairs: pd.DataFrame, items: pd.DataFrame | None) -> pd.DataFrame:
    """The result of `match_probabilities`, with `text_a` and `text_b` if the items have texts."""
    if items is None or "text" not in items:
        return pairs
    texts = {f"text_{end}": items["text"].reindex(pairs[f"item_{end}"]).fillna("").to_numpy() for end in "ab"}
    return pairs.assign(**texts)


def doubtful_lines(pairs: pd.DataFrame) -> list[str]:
    """The first rows of `with_texts`, as a table with the two items side by side."""
    doubtful = pairs[np.where(pairs["together"], pairs["probability"], 1 - pairs["probability"]) < _SURE]
    if doubtful.empty:
        return [f"Every asked pair is joined or kept apart with a certainty of {_SURE:.0%} or more."]
    rows = [
        ("Match", "Result", "Grade" if "grade" in pairs else "Same:different", "One item", "The other")
    ] + [
        (
            f"{pair['probability']:.0%}",
            "joined" if pair["together"] else "apart",
            f"{pair['grade']:.2f}"
            if pd.notna(pair.get("grade"))
            else f"{pair['said_same']}:{pair['said_different']}",
            *(_shown(pair[f"item_{end}"], pair.get(f"text_{end}", "")) for end in "ab"),
        )
        for pair in doubtful.head(_MOST_PAIRS).to_dict("records")
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        f"Less than {_SURE:.0%} certain: {len(doubtful):,} of {counted(len(pairs), 'asked pair')}. The most doubtful:",
        *("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows),
    ]


def _sizes(sizes: np.ndarray) -> str:
    size, count = np.unique(sizes, return_counts=True)
    parts = [f"{many:,} of {each:,}" for each, many in zip(size, count, strict=True)]
    parts[0] = f"{counted(int(count[0]), 'cluster')} of {counted(int(size[0]), 'item')}"
    if len(parts) > _MOST_SIZES:
        last = _MOST_SIZES - 1
        parts[last:] = [f"{count[last:].sum():,} of {size[last]:,} to {size[-1]:,}"]
    return ", ".join(parts)


def _shown(item: str, text: str) -> str:
    """One short line, without the characters that a terminal would act on."""
    whole = f"{item}: {text}" if text and text != item else item
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in whole).split())
    return line if len(line) <= _WIDTH else line[: _WIDTH - 1] + "…"
