"""Who may enter a study, and who a token belongs to."""

import hmac
import secrets
import sqlite3
import time
from dataclasses import dataclass

from explorer.collect.limits import check_room
from explorer.collect.platforms import PREVIEW, checked_id
from explorer.collect.records import (
    ABOUT,
    ASKING,
    CONSENT,
    INSTRUCTIONS,
    PREVIEWED,
    LiveStudy,
    Refused,
    Setup,
)
from explorer.collect.store import count_change, find_study

_MOST_DEVICES = 20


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
    platform_id = checked_id(study.setup, platform_id)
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
    check_room(db, study)
    (last,) = db.execute("SELECT max(number) FROM participants WHERE study = ?", (study.id,)).fetchone()
    left_out = PREVIEWED if platform_id.startswith(PREVIEW) else ""
    db.execute(
        "INSERT INTO participants (study, number, token, platform_id, stage, joined, left_out) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            study.id,
            (last or 0) + 1,
            token,
            platform_id or None,
            next_stage(study.setup),
            time.time(),
            left_out,
        ),
    )
    count_change(db, study.id)
    return token


def next_stage(setup: Setup, after: str = "") -> str:
    """The stage that follows `after` on the way to the questions; without it, the first."""
    contents = {"": "", CONSENT: setup.consent, ABOUT: setup.background, INSTRUCTIONS: setup.instructions}
    later = list(contents)[list(contents).index(after) + 1 :]
    return next((stage for stage in later if contents[stage]), ASKING)
