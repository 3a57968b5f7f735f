"""The table by which a host approves people, and the text that she pastes into a platform."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from explorer.collect.features import study_features
from explorer.collect.records import ODD, SORT, LiveStudy
from explorer.collect.store import Store
from explorer.core import counted
from explorer.crowd import Answers, Clustering, cluster
from explorer.crowd.sorts.people import agreement_between, sample_people
from explorer.crowd.sorts.piles import Piles
from explorer.experiments.planning.sessions import LEAST_WAGE

_SKILL = ["skill", "skill_low", "skill_high"]
_TASKS = {
    SORT: "sort some items into piles, and name the piles",
    ODD: "say which of three items is the odd one out",
}


def approval_table(store: Store, study: str, fit: Callable[..., Clustering] = cluster) -> pd.DataFrame:
    """`Store.people`, with each person's estimated skill and its 90% interval where the answers give one."""
    people, answers, found = store.people(study), store.collected(study).answers, store.study(study)
    setup, skills = found.setup, None
    if len(answers) and setup.kind == SORT:
        skills = _agreement(answers, setup.seed)
    elif len(answers):
        skills = fit(answers, setup.k or None, features=study_features(store, found), seed=setup.seed).workers
    skills = pd.DataFrame() if skills is None else skills.set_index("worker")
    return people.join(skills.reindex(columns=_SKILL).astype(float), on="participant").round(2)


def _agreement(sorts: Answers, seed: int) -> pd.DataFrame:
    """A sorter's skill is her mean ARI with the others. The interval is Student's, over those others."""
    piles = Piles.of(sorts)
    assert piles is not None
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
    task = _TASKS.get(setup.kind, "say which of a few items belong together")
    count = (
        f" It has {counted(setup.quota + setup.checks, 'short question')}."
        if setup.quota and setup.kind != SORT
        else ""
    )
    checks = " The study has attention checks." if setup.checks else ""
    filled = "{{%PROLIFIC_PID%}}" if setup.id_parameter == "PROLIFIC_PID" else "YOUR_PLATFORMS_PLACEHOLDER"
    fields = {
        "Study name": setup.title,
        "Description": f"You will {task}.{count}{checks} It works on a phone or a computer.",
        "Study URL": join_url + (f"?{setup.id_parameter}={filled}" if setup.id_parameter else ""),
        "Completion code": setup.completion_code,
        "Participants": f"{setup.places or ''}",
        "Estimated time": f"{math.ceil(setup.minutes)} minutes" if setup.minutes else "",
        "Reward": f"${setup.reward:.2f}" if setup.reward else "",
        "Warning": low_pay(setup.reward, setup.minutes),
    }
    if not join_url.startswith("https://"):
        fields["Warning"] += " People on the internet need a public HTTPS address: see docs/serving.md."
    return {name: text.strip() for name, text in fields.items() if text}


def low_pay(reward: float, minutes: float) -> str:
    if reward and minutes and 60 * reward / minutes < LEAST_WAGE - 0.005:
        return f"That is ${60 * reward / minutes:.2f} an hour, below Prolific's minimum of ${LEAST_WAGE:.0f}."
    return ""
