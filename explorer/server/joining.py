"""The participant's routes: a static page, a JSON API and the images. None of them opens a Panel session."""

import json
import re
from dataclasses import asdict
from functools import cache
from typing import Any

from tornado.web import Finish

from explorer.collect.asking import QuestionPicker
from explorer.collect.participation import Participation
from explorer.collect.platforms import id_in_link
from explorer.collect.records import DECLINED, Full, NotStored, Refused, Turn
from explorer.collect.store import Store, shared_store
from explorer.core import InputError
from explorer.server.fitting import cluster_apart
from explorer.server.handler import STATIC, Handler, off_loop, set_private_cookie
from explorer.server.rates import RateLimit

ASSETS = dict.fromkeys(("join.js", "sorting.js", "elements.js"), "text/javascript") | {
    "join.css": "text/css",
    "icon.svg": "image/svg+xml",
}
_COOKIE = "explorer_participant"
# A whole lecture hall can share one address.
_JOINS_OF_AN_ADDRESS = RateLimit(burst=500, per_second=1)
_REQUESTS_OF_A_PERSON = RateLimit(burst=60, per_second=10)


class JoinPage(Handler):
    @property
    def query_suffix(self) -> str:
        return f"?{self.request.query}" if self.request.query else ""

    def get(self, slash: str) -> None:
        code = self.path.rstrip("/").rpartition("/")[2]
        # The cookie belongs to the address, so each study must have just one.
        if slash or code != code.lower():
            raise self.redirect_to(f"{'../' if slash else ''}{code.lower()}{self.query_suffix}")
        self.finish(_static("join.html"))


class Asset(Handler):
    def get(self, name: str) -> None:
        self.set_header("Content-Type", f"{ASSETS[name]}; charset=utf-8")
        self.set_header("Cache-Control", "no-cache")
        self.finish(_static(name))


class Image(Handler):
    async def get(self, token: str) -> None:
        try:
            image = await off_loop(_participation().image, token)
        except InputError as error:
            raise self.refusal(503 if isinstance(error, NotStored) else 404, str(error)) from None
        self.set_header("Content-Type", "image/png" if image.startswith(b"\x89PNG") else "image/jpeg")
        self.set_header("Cache-Control", "private, max-age=86400, immutable")
        self.finish(image)


class ParticipantApi(Handler):
    """Every action returns the turn that follows. Status 200 means that the action is on the disk."""

    async def post(self, code: str, action: str) -> None:
        token = self.get_cookie(_COOKIE, "")[:64]
        if token:
            self.limit(_REQUESTS_OF_A_PERSON, token)
        try:
            fields, room = self._fields(action), _participation()
            question, seconds = fields.get("question"), fields.get("seconds")
            if action == "enter":
                turn = await self._enter(code.lower(), token, fields)
            elif not token:
                raise Refused("This page needs a cookie to keep your place. Allow cookies, then reload.")
            elif action == "answer":
                turn = await off_loop(room.answer, token, question, fields["answer"], seconds)
            elif action in ("draft", "sort"):
                piles = fields.get("piles"), fields.get("names")
                turn = await off_loop(room.sort, token, question, *piles, action == "sort", seconds)
            elif action in ("agree", "decline"):
                turn = await off_loop(room.agree, token, fields.get("stage"), action == "agree")
            elif action == "about":
                turn = await off_loop(room.about, token, fields.get("replies"))
            elif action == "undo":
                turn = await off_loop(room.undo, token, question)
            else:
                turn = await off_loop(room.turn, token)
        except Full as error:
            self.set_status(403)
            raise Finish({"error": str(error), "full": True}) from None
        except InputError as error:
            status = 507 if isinstance(error, NotStored) else 403 if isinstance(error, Refused) else 400
            raise self.refusal(status, str(error)) from None
        self.finish(asdict(turn))

    async def _enter(self, code: str, token: str, fields: dict[str, Any]) -> Turn:
        room, query, attempt = _participation(), fields.get("query", ""), fields.get("attempt", "")
        if not (
            isinstance(query, str)
            and isinstance(attempt, str)
            and re.fullmatch(r"(?:[0-9a-f]{32})?", attempt)
        ):
            raise InputError("`query` must be a text, and `attempt` 32 hexadecimal digits.")
        platform_id = id_in_link((await off_loop(shared_store().study, code, "join_code")).setup, query)
        try:
            known = bool(token) and await off_loop(room.is_for, token, platform_id)
            if not known:
                self.limit(_JOINS_OF_AN_ADDRESS)
                token = await off_loop(room.join, code, platform_id, attempt)
                set_private_cookie(self, _COOKIE, token, days=30)
            # Who declined and opens the link again is asked again. Anyone else just gets her turn.
            return await off_loop(room.agree, token, DECLINED)
        except Full:  # she keeps her cookie, for when the host makes room
            raise
        except Refused:
            self.clear_cookie(_COOKIE, path="")
            raise

    def _fields(self, action: str) -> dict[str, Any]:
        try:
            fields = json.loads(self.body)
        except (ValueError, RecursionError):
            fields = None
        declared = self.request.headers.get("Content-Type", "").startswith("application/json")
        if not (declared and isinstance(fields, dict)):
            raise InputError("The request must be a JSON object.")
        question, answer, seconds = map(fields.get, ("question", "answer", "seconds"))
        if (question is not None or action in ("answer", "draft", "sort")) and not _is_number(
            question, (int,)
        ):
            raise InputError("`question` must be the id of a question.")
        if action == "answer" and ("answer" not in fields or not isinstance(answer, str | None)):
            raise InputError("`answer` must be a text, or null to skip.")
        if seconds is not None and not _is_number(seconds, (int, float)):
            raise InputError("`seconds` must be a number, and not negative.")
        return fields


class SortApi(ParticipantApi):
    """The actions that carry what a person has typed."""

    most_bytes = 32_768


def _is_number(value: Any, types: tuple[type, ...]) -> bool:
    return type(value) in types and 0 <= value < 2**63


def _participation() -> Participation:
    store = shared_store()
    # A stray link must not create the data folder.
    if not store.database.path.exists():
        raise Refused("There is no such study. It may have been deleted, or the link is incomplete.")
    return _participation_in(store)


@cache
def _participation_in(store: Store) -> Participation:
    return Participation(store, QuestionPicker(store, cluster_apart))


@cache
def _static(name: str) -> bytes:
    return (STATIC / name).read_bytes()
