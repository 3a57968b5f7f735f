"""The table by which a host approves people, and the text that she pastes into a platform."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from explorer.analysis.findings import caution
from explorer.collect.features import study_features
from explorer.collect.platforms import return_problem, study_url
from explorer.collect.records import ODD, SORT, LiveStudy, Setup
from explorer.collect.store import Store
from explorer.core import counted
from explorer.crowd import Answers, Clustering, cluster
from explorer.crowd.sorts.people import agree_beyond_chance, agreement_between, sample_people
from explorer.crowd.sorts.piles import Piles
from explorer.experiments.planning.sessions import LEAST_WAGE

_SKILL = ["skill", "skill_low", "skill_high"]
_TASKS = {
    SORT: "sort some items into piles, and name the piles",
    ODD: "say which of three items is the odd one out",
}


def approval_table(store: Store, study: str, fit: Callable[..., Clustering] = cluster) -> pd.DataFrame:
    """`Store.people`, each person's estimated skill with its 90% interval, and her replies.

    Skill is agreement with what the others see, so nobody has one while they see nothing, or nobody else answered.
    """
    people, answers, found = store.people(study), store.collected(study).answers, store.study(study)
    setup, skills = found.setup, None
    has_others = len(np.unique(np.asarray(answers.workers))) > 1
    if has_others and setup.kind == SORT:
        skills = _agreement(answers, setup.seed)
    elif has_others:
        clustering = fit(answers, setup.k or None, features=study_features(store, found), seed=setup.seed)
        skills = (
            clustering.workers if 1 < clustering.k < answers.n_items and not caution(clustering) else None
        )
    skills = pd.DataFrame() if skills is None else skills.set_index("worker")
    rated = people.join(skills.reindex(columns=_SKILL).astype(float), on="participant").round(2)
    replies = store.replies(study).rename(columns={name: f"{name} (reply)" for name in rated.columns})
    return rated.join(replies, on="participant")


def _agreement(sorts: Answers, seed: int) -> pd.DataFrame | None:
    """A sorter's skill is her mean ARI with the others. The interval is Student's, over those others."""
    piles = Piles.of(sorts)
    assert piles is not None
    if not agree_beyond_chance(piles, np.random.default_rng(seed)):
        return None
    others = sample_people(piles, np.random.default_rng(seed))
    panel = piles.take(others)
    comparable = (np.arange(len(piles))[:, None] != others) & (piles.sorted_items @ panel.sorted_items.T > 1)
    ari = pd.DataFrame(agreement_between(piles, panel)).where(comparable)
    mean, margin = ari.mean(axis=1), stdtrit(ari.count(axis=1) - 1, 0.95) * ari.sem(axis=1)
    low, high = (mean - margin).clip(lower=-1), (mean + margin).clip(upper=1)
    return pd.DataFrame({"worker": piles.people, "skill": mean, "skill_low": low, "skill_high": high})


def listing(study: LiveStudy, join_url: str) -> dict[str, str]:
    """What a platform's form asks for, by the name of its field."""
    setup = study.setup
    url = study_url(setup, join_url)
    warnings = [low_pay(setup.reward, setup.minutes), return_problem(setup)]
    if url.endswith("="):
        warnings.append(
            "After the = at the end of the address, add your platform's placeholder for a person's id."
        )
    if not join_url.startswith("https://"):
        warnings.append("People on the internet need a public HTTPS address: see docs/serving.md.")
    fields = {
        "Study name": setup.title,
        "Description": _description(setup),
        "Study URL": url,
        "Completion code": setup.completion_code,
        "Participants": f"{setup.places or ''}",
        "Estimated time": counted(math.ceil(setup.minutes), "minute") if setup.minutes else "",
        "Reward": f"${setup.reward:.2f}" if setup.reward else "",
        "Warning": " ".join(filter(None, warnings)),
    }
    return {name: text for name, text in fields.items() if text}


def _description(setup: Setup) -> str:
    task = _TASKS.get(setup.kind, "say which of a few items belong together")
    sentences = [f"You will {'sort some items into categories' if setup.categories else task}."]
    if setup.quota and setup.kind != SORT:
        sentences.append(f"It has {counted(setup.quota + setup.checks, 'short question')}.")
    if setup.background:
        sentences.append(f"It begins with {counted(len(setup.background), 'optional question')} about you.")
    if setup.checks:
        sentences.append("The study has attention checks.")
    return " ".join([*sentences, "It works on a phone or a computer."])


def low_pay(reward: float, minutes: float) -> str:
    if reward and minutes and 60 * reward / minutes < LEAST_WAGE - 0.005:
        return f"That is ${60 * reward / minutes:.2f} an hour, below Prolific's minimum of ${LEAST_WAGE:.0f}."
    return ""
