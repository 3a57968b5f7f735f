"""Which browser a page is shown in. A random cookie is all that ties projects to it."""

import re
import secrets

import panel as pn

from explorer.pages.bar import Bar
from explorer.projects.store import Shelf

COOKIE = "explorer_projects"


def is_token(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"[0-9a-f]{32}", text))


class Browser:
    """Made while a served page is built."""

    def __init__(self) -> None:
        known = pn.state.cookies.get(COOKIE)
        self._token = known if is_token(known) else secrets.token_hex(16)
        self.shelf = Shelf(self._token)

    def introduce(self, bar: Bar) -> None:
        """The bar's script sets the cookie, unless another new tab was first."""
        bar.cookie = [COOKIE, self._token]

    def hear(self, token: object) -> Shelf:
        if is_token(token):
            self.shelf = Shelf(str(token))
        return self.shelf
