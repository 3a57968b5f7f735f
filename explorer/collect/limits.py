"""When a study has enough. People who are left out count towards no limit."""

import sqlite3

from explorer.collect.records import DECLINED, MAX_PARTICIPANTS, Full, LiveStudy

_LEFT_OUT = "SELECT id FROM participants WHERE study = :study AND left_out != ''"
COUNTED = f"participant NOT IN ({_LEFT_OUT})"
"""The condition on a row of `questions` that its person is a part of the results."""
FULL = "This study is full."


def check_room(db: sqlite3.Connection, study: LiveStudy) -> None:
    """Whoever a platform sends holds one of its places, perhaps one that was given back, and must be able to finish."""
    (ever,) = db.execute("SELECT count(*) FROM participants WHERE study = ?", (study.id,)).fetchone()
    if ever >= MAX_PARTICIPANTS or (not study.setup.platform_decides and has_enough(db, study)):
        raise Full(FULL)


def has_enough(db: sqlite3.Connection, study: LiveStudy) -> bool:
    """A place is taken by finishing. Where there is no end to reach, it is taken by joining."""
    holds_place = "finished IS NOT NULL" if study.setup.has_end else f"stage != '{DECLINED}'"
    query = f"SELECT count(*) FROM participants WHERE study = :study AND left_out = '' AND {holds_place}"
    return _reaches(db, study, query, study.setup.places) or has_enough_answers(db, study)


def has_enough_answers(db: sqlite3.Connection, study: LiveStudy) -> bool:
    # Asked at every answer. Subtracting the few that are left out is quicker than testing each row.
    answers = "status = 'answered' AND role = 'real'"
    query = (
        f"SELECT (SELECT count(*) FROM questions WHERE study = :study AND {answers}) - "
        f"(SELECT count(*) FROM questions WHERE participant IN ({_LEFT_OUT}) AND {answers})"
    )
    return study.accurate or _reaches(db, study, query, study.setup.total)


def _reaches(db: sqlite3.Connection, study: LiveStudy, query: str, limit: int) -> bool:
    return bool(limit) and db.execute(query, {"study": study.id}).fetchone()[0] >= limit
