"""Who may enter a study, and who a token belongs to."""

import hmac
import re
import secrets
import sqlite3
import time
from dataclasses import dataclass

from explorer.collect.records import ASKING, CONSENT, INSTRUCTIONS, MAX_PARTICIPANTS, Full, LiveStudy, Refused
from explorer.collect.store import count_change, find_study

_PLATFORM_ID = re.compile(r"\w[\w.@-]{0,63}", re.ASCII)
_MOST_DEVICES = 20
_PREVIEW = "host-preview"


@dataclass(frozen=True)
class Person:
    """`device` is 0 for the one that joined first."""

    id: int
    study: LiveStudy
    stage: str
    platform_id: str | None
    device: int


def person_of(db: sqlite3.Connection, token: str) -> Person:
    row = db.execute(
        "SELECT id, study, stage, platform_id, 0 FROM participants WHERE token = :token UNION ALL "
        "SELECT p.id, study, stage, platform_id, d.id FROM devices d JOIN participants p ON p.id = participant "
        "WHERE d.token = :token",
        {"token": token},
    ).fetchone()
    if row is None:
        raise Refused("You are not in a study. It may have been deleted; otherwise open the join link again.")
    return Person(row[0], find_study(db, "id", row[1]), *row[2:])


def admit(db: sqlite3.Connection, join_code: str, platform_id: str, attempt: str) -> str:
    """A token. The same `attempt`, a random text from the browser, gives the same one, so a lost reply does no harm."""
    study = find_study(db, "join_code", join_code.lower())
    platform_id = _checked_id(study, platform_id)
    token = secrets.token_urlsafe(18)
    if attempt:
        token = hmac.new(
            study.secret.encode(), f"join {platform_id} {attempt}".encode(), "sha256"
        ).hexdigest()[:32]
    query = "SELECT 1 FROM participants WHERE token = :t UNION ALL SELECT 1 FROM devices WHERE token = :t"
    if db.execute(query, {"t": token}).fetchone():
        return token
    query = "SELECT id FROM participants WHERE study = ? AND platform_id = ?"
    if platform_id and (known := db.execute(query, (study.id, platform_id)).fetchone()):
        if (
            db.execute("SELECT count(*) FROM devices WHERE participant = ?", known).fetchone()[0]
            >= _MOST_DEVICES
        ):
            raise Refused("This id has been used in too many browsers. Go back to one of those.")
        db.execute("INSERT INTO devices (participant, token) VALUES (?, ?)", (known[0], token))
        return token
    people, last = db.execute(
        "SELECT count(*), max(number) FROM participants WHERE study = ?", (study.id,)
    ).fetchone()
    if people >= MAX_PARTICIPANTS or has_enough(db, study):
        raise Full("This study is full.")
    stage = CONSENT if study.setup.consent else INSTRUCTIONS if study.setup.instructions else ASKING
    db.execute(
        "INSERT INTO participants (study, number, token, platform_id, stage, joined) VALUES (?, ?, ?, ?, ?, ?)",
        (study.id, (last or 0) + 1, token, platform_id or None, stage, time.time()),
    )
    count_change(db, study.id)
    return token


def has_enough(db: sqlite3.Connection, study: LiveStudy) -> bool:
    """Only those who finished take up a place, since a platform replaces those who give up. The host takes none."""
    setup = study.setup
    finished = (
        "SELECT count(*) FROM participants WHERE study = ? AND finished IS NOT NULL "
        f"AND coalesce(platform_id, '') NOT LIKE '{_PREVIEW}%'"
    )
    answered = "SELECT count(*) FROM questions WHERE study = ? AND status = 'answered' AND role = 'real'"
    limits = ((setup.places, finished), (setup.total, answered))
    return study.accurate or any(
        most and db.execute(query, (study.id,)).fetchone()[0] >= most for most, query in limits
    )


def preview_id(study: LiveStudy) -> str:
    """The host's own id. One that could be guessed would give anyone the code, once she has finished."""
    return f"{_PREVIEW}-{hmac.new(study.secret.encode(), b'preview', 'sha256').hexdigest()[:10]}"


def _checked_id(study: LiveStudy, platform_id: str) -> str:
    if not (name := study.setup.id_parameter):
        return ""
    if not _PLATFORM_ID.fullmatch(platform_id := platform_id.strip()):
        raise Refused(f"This link lacks your id ({name}). Open the study from the site where you found it.")
    return platform_id
