"""Who may host, and who may open which study. Cookies hold derived values, never a key or a secret."""

import hmac
import os
import secrets
import time
from collections.abc import Iterable, Mapping

from explorer.collect.records import LiveStudy
from explorer.server.addresses import APP, app_url, is_loopback

HOST_URL = f"{APP}/host"
HOST_COOKIE = "explorer_host"
_TICKET_SECONDS = 60
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")

_made_up_key = "-".join(secrets.token_hex(2) for _ in range(5))
# With this mixed in, a weak key cannot be guessed through cookies, where no rate is limited.
_this_run = secrets.token_urlsafe(32)
_tickets: dict[str, tuple[float, LiveStudy]] = {}


def may_host(cookies: Mapping[str, str]) -> bool:
    return _same(cookies.get(HOST_COOKIE, ""), host_cookie()[1])


def may_open(cookies: Mapping[str, str], study: LiveStudy) -> bool:
    name, value = study_cookie(study)
    return _same(cookies.get(name, ""), value)


def join_url(study: LiveStudy, request_host: str, secure: bool = False) -> str:
    """With the machine's network address in place of localhost, unless the server listens on loopback only."""
    return f"{app_url(request_host, secure, for_others=True)}/join/{study.join_code}"


def join_path(study: LiveStudy) -> str:
    """The join link relative to the app's page."""
    return f"{APP}/join/{study.join_code}"


def secret_url(study: LiveStudy, request_host: str, secure: bool = False) -> str:
    """For a downloaded file; never for the screen."""
    return f"{app_url(request_host, secure)}/open?study={study.id}&secret={study.secret}"


def ticket_url(study: LiveStudy) -> str:
    """A relative address that gives the study's cookie once, within a minute."""
    now, ticket = time.monotonic(), secrets.token_urlsafe(24)
    for old, (expiry, _) in list(_tickets.items()):
        if expiry < now:
            _tickets.pop(old, None)
    _tickets[_derive(_this_run, ticket)] = now + _TICKET_SECONDS, study
    return f"{APP}/open?ticket={ticket}"


def redeem(ticket: str) -> LiveStudy | None:
    expiry, study = _tickets.pop(_derive(_this_run, ticket), (0.0, None))
    return study if time.monotonic() < expiry else None


def fixed_key() -> str:
    return os.environ.get("EXPLORER_HOST_KEY", "").strip()


def host_key() -> str:
    return fixed_key() or _made_up_key


def is_host_key(text: str) -> bool:
    return _same(text.strip(), host_key())


def is_secret(text: str, study: LiveStudy) -> bool:
    return _same(text, study.secret)


def host_cookie() -> tuple[str, str]:
    return HOST_COOKIE, _derive(_this_run, f"host {host_key()}")


def study_cookie(study: LiveStudy) -> tuple[str, str]:
    return f"explorer_study_{study.id}", _derive(study.secret, "open")


def is_own_machine(peer: str, host_name: str, version: str, headers: Iterable[str]) -> bool:
    """A proxy on this machine is a loopback peer too, so any sign of one counts against the request.

    Pass the real request's values: those of a Panel session can come from the client.
    """
    return (
        os.environ.get("EXPLORER_TRUST_LOCAL", "1").strip().lower() in ("1", "true", "yes", "on")
        and is_loopback(peer)
        and is_loopback(host_name)
        and version != "HTTP/1.0"
        and not any(name.lower().startswith(_PROXY_HEADERS) for name in headers)
    )


def _derive(secret: str, purpose: str) -> str:
    return hmac.new(secret.encode(), purpose.encode(errors="replace"), "sha256").hexdigest()[:32]


def _same(given: str, right: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), right.encode(errors="replace"))
