"""What a sort shows, in words."""

from itertools import compress

import numpy as np

from explorer.analysis.sorts import tables
from explorer.analysis.sorts.study import SortFindings
from explorer.core import counted
from explorer.crowd.clustering import NO_STRUCTURE
from explorer.crowd.forced_choice.similarity import embedding_notes
from explorer.crowd.methods import are_shares
from explorer.crowd.sorts.camps import FEWEST_ITEMS, FEWEST_PEOPLE, can_look_for_camps
from explorer.data.cells import listed

STABLE, DISSOLVED = 0.85, 0.6
"""Hennig's bounds for a group's mean Jaccard index over resamples."""
_SETTLED = 0.05
"""More people change little if under this share of the items would move."""


def people_count(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


def source(analysis: SortFindings) -> str:
    study = analysis.study
    if study.piles is not None:
        into = f" into {counted(len(given), 'given category')}" if (given := _closed(analysis)) else ""
        without = f" ({people_count(analysis.left_out)} left out)" if analysis.left_out else ""
        return (
            f"{people_count(len(study.piles))} sorted {counted(study.piles.n_items, 'item')}{into}{without}"
        )
    items = counted(study.answers.n_items, "item")
    if are_shares(study.answers):
        return f"A similarity matrix of {items}"
    return f"{counted(len(study.answers), 'triplet' if study.is_modelled else 'answer')} about {items}"


def _closed(analysis: SortFindings) -> list[str]:
    """The categories, unless somebody made a pile of their own."""
    names = analysis.pile_names
    return names.given if names and names.given and not names.grid(names.given)[:, -1].any() else []


def headline(analysis: SortFindings) -> str:
    found = analysis.clustering
    if found.contradicted:
        return f"{source(analysis)}. These groups contradict the answers; do not rely on them."
    if found.structure == NO_STRUCTURE:
        return f"{source(analysis)}. No agreement beyond chance shows yet, so these groups are a guess."
    text = f"{source(analysis)}: {counted(found.k, 'group')}"
    if analysis.stability is not None and found.k > 1:
        stable = list(map(stability_word, analysis.stability.groups)).count("stable")
        text += ", all stable" if stable == found.k else f", {stable or 'none'} of them stable"
    return f"{text}." + (" The people form two camps." if analysis.camps else "")


def stability_word(jaccard: float) -> str:
    shown = round(jaccard, 2)
    return "stable" if shown >= STABLE else "unsure" if shown >= DISSOLVED else "unstable"


def torn(analysis: SortFindings) -> str:
    names = list(compress(analysis.cards.captions, tables.items(analysis)["torn"]))
    if not names:
        return "No item is torn between two groups."
    return f"Torn between two groups: {listed(names, 4)}."


def camps(analysis: SortFindings) -> str:
    piles, found = analysis.study.piles, analysis.camps
    if piles is None or not can_look_for_camps(piles):
        return (
            f"To look for camps takes the sorts of {FEWEST_PEOPLE} people and {FEWEST_ITEMS} items or more."
        )
    if found is None:
        return "There is no sign of two camps who sort differently. A small or mild camp could be missed."
    sizes, counts = np.bincount(found.of_person), [int(labels.max()) + 1 for labels in found.labels]
    joined = sorted((labels[:, None] == labels for labels in found.labels), key=np.sum)
    nested = (joined[0] & ~joined[1]).sum() <= 0.1 * (joined[0].sum() - piles.n_items)
    how = (
        "They mainly differ in how finely they sort" if nested else "They put some items in different groups"
    )
    return (
        f"There are two camps, of {sizes[0]:,} and {people_count(sizes[1])}. "
        f"{how}: the first makes {counted(counts[0], 'group')}, and the second {counts[1]}."
    )


def more_people(analysis: SortFindings) -> str:
    piles, changed = analysis.study.piles, analysis.changed_by_doubling
    if piles is None or changed is None:
        return "Only people's own sorts can say whether more people would change the result."
    if analysis.clustering.structure == NO_STRUCTURE:
        return "More people are needed: no agreement beyond chance shows yet."
    settled = changed < _SETTLED * piles.n_items
    verdict = "would change little" if settled else "could still change the groups"
    moved = "fewer than 1" if settled and changed < 0.95 else f"about {max(changed, 1):.0f}"
    return f"More people {verdict}: another {len(piles):,} would move {moved} of the {piles.n_items:,} items."


def notes(analysis: SortFindings) -> list[str]:
    study, unseen = analysis.study, int(analysis.similarity.unseen.sum()) // 2
    lines = [study.roster.summary] if study.roster and analysis.left_out else []
    lines += [*study.answers.notes, *analysis.clustering.notes]
    if 0 < len(bare := analysis.cards.bare) < len(analysis.cards.items):
        lines.append(f"There is no text or picture for {counted(len(bare), 'card')}: {listed(bare)}.")
    if study.unsorted:
        lines.append(f"In no answer, so left out: {counted(study.unsorted, 'item')}.")
    if study.is_modelled:
        lines.append(
            "The matrix holds a model's chance that two items are kept together against a random third."
        )
        lines += embedding_notes(study.answers, analysis.clustering.labels, study.seed)
    elif unseen:
        lines.append(
            f"Nobody saw {counted(unseen, 'pair')}. The tree and the map give them the mean similarity."
        )
    return lines
