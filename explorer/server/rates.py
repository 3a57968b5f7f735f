"""How often somebody may do something, and who counts as somebody."""

import time
from collections.abc import Mapping
from ipaddress import IPv6Address, ip_address, ip_network

_REMEMBERED = 20_000


class RateLimit:
    """A token bucket for each name of a visitor: `burst` at once, then `per_second`."""

    def __init__(self, burst: int, per_second: float) -> None:
        self._burst, self._per_second = burst, per_second
        self._buckets: dict[str, tuple[float, float]] = {}

    def allows(self, *names: str) -> bool:
        """Take a token under every name, or under none. So made-up names cannot crowd out the real ones."""
        now = time.monotonic()
        tokens = {name: self._tokens(name, now) for name in names}
        if min(tokens.values()) < 1:
            return False
        for name, left in tokens.items():
            self._buckets.pop(name, None)
            self._buckets[name] = left - 1, now
        while len(self._buckets) > _REMEMBERED:
            del self._buckets[next(iter(self._buckets))]
        return True

    def _tokens(self, name: str, now: float) -> float:
        left, then = self._buckets.get(name, (self._burst, now))
        return min(self._burst, left + (now - then) * self._per_second)


def visitor_names(peer: str, remote_ip: str, headers: Mapping[str, str]) -> list[str]:
    """Every address that a request may be from, each marked with who says so.

    A proxy sets one of the two headers and may pass the other on as the visitor wrote it. We cannot know which, so
    both count. The marks keep a made-up address from using up the tokens of its real owner.
    Tornado's `remote_ip` is the `peer` unless --use-xheaders made it believe a header.
    """
    claims = {name: headers.get(name, "").rpartition(",")[2] for name in ("X-Forwarded-For", "X-Real-Ip")}
    names = [f"{name} {network}" for name, claim in claims.items() if (network := _network(claim))]
    return [*names, f"peer {_network(peer)}"] if remote_ip == peer or not names else names


def _network(text: str) -> str:
    """Empty for what is no address. One connection to the internet has a whole /64 of IPv6 addresses."""
    try:
        address = ip_address(text.strip())
    except ValueError:
        return ""
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((address.packed, 64), strict=False))
    return str(address)
