"""What the sites that send people put in a link, and what they need back."""

import re
import secrets
from urllib.parse import parse_qsl, unquote, urlsplit

from explorer.collect.records import Refused, Setup

PROLIFIC_ID, PROLIFIC_RETURN = "PROLIFIC_PID", "https://app.prolific.com/submissions/complete?cc={code}"
SONA_ID = "survey_code"
SONA_RETURN_ENDING = f"{SONA_ID}={{id}}"
PREVIEW = "host-preview"
"""How the id of a trial by the host begins."""

_ID = re.compile(r"\w[\w.@-]{0,63}", re.ASCII)
# Platforms wrap their placeholders in these. The last is what URL-decoding makes of a % before two hex digits.
_WRAPPING = re.compile("[%{}\\[\\]<>$\ufffd]")
_STAND_IN = re.compile(
    r"x{3,}|\w*placeholder\w*|survey_?code|prolific_?pid|(participant|worker|session|study)_?id|null|undefined",
    re.IGNORECASE,
)
# A submission's id has 24 hex digits. The preview makes up a short one, such as 035orbpf1pk3.
_PREVIEW_SESSION = re.compile(r"0[0-9a-z]{8,14}")


def is_prolific(setup: Setup) -> bool:
    return setup.id_parameter == PROLIFIC_ID


def study_url(setup: Setup, join_url: str) -> str:
    """The address for the platform's form. For a platform whose placeholder we don't know, it ends in "="."""
    if not setup.id_parameter:
        return join_url
    url = f"{join_url}?{setup.id_parameter}="
    if is_prolific(setup):
        return url + "{{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    is_sona = setup.id_parameter == SONA_ID or f"{SONA_ID}=" in setup.return_url
    return url + "%SURVEY_CODE%" if is_sona else url


def id_in_link(setup: Setup, query: str) -> str:
    """Each run of Prolific's preview gets an id of its own, whatever id it came with."""
    values = dict(parse_qsl(query.removeprefix("?")))
    if is_prolific(setup) and _PREVIEW_SESSION.fullmatch(session := values.get("SESSION_ID", "")):
        return f"{PREVIEW}-{session}"
    return values.get(setup.id_parameter, "")


def preview_id() -> str:
    """For a new trial by the host. One that could be guessed would give anyone the code, once she has finished."""
    return f"{PREVIEW}-{secrets.token_hex(5)}"


def checked_id(setup: Setup, platform_id: str) -> str:
    if not (name := setup.id_parameter):
        return ""
    if _is_placeholder(platform_id := platform_id.strip()):
        raise Refused(
            f"This link lacks your id ({name}): it has the placeholder “{platform_id[:40]}” in its place. Open the "
            "study from the site where you found it. If you did, tell the researcher that the id was not filled in."
        )
    if not _ID.fullmatch(platform_id):
        raise Refused(f"This link lacks your id ({name}). Open the study from the site where you found it.")
    return platform_id


def return_problem(setup: Setup) -> str:
    """Why the platform would not learn who has finished, or ""."""
    try:
        address = urlsplit(setup.return_url.replace("{id}", "0").replace("{code}", "0"))
    except ValueError as error:
        return f"The return address cannot be read: {error}."
    values = [value for part in (address.query, address.fragment) for _, value in parse_qsl(part)]
    # A part of the path may be the name of what follows, as in /worker_id/{id}.
    path = [part for part in unquote(address.path).split("/") if not part.lower().endswith(("id", "code"))]
    if found := next(filter(_is_placeholder, values + path), ""):
        return (
            f"The return address holds the placeholder “{found[:40]}”, which nothing would fill in. Write {{id}} "
            "where the person's id belongs, and {code} for the completion code."
        )
    needs_id = setup.id_parameter == SONA_ID or SONA_ID in dict(
        parse_qsl(address.query, keep_blank_values=True)
    )
    if needs_id and SONA_RETURN_ENDING not in setup.return_url:
        return (
            "SONA gives credit only when the person's id comes back. As the return address, paste its client-side "
            f"completion URL, and make it end in {SONA_RETURN_ENDING}."
        )
    return ""


def _is_placeholder(text: str) -> bool:
    return bool(_WRAPPING.search(text) or _STAND_IN.fullmatch(text))
