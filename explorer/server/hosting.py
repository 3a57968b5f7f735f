"""The hosts' logins: each exchanges a key, a secret or a ticket for a cookie, and redirects to the app."""

from urllib.parse import parse_qs, parse_qsl, urlencode

from tornado.template import Template

from explorer.collect.records import LiveStudy, NotStored, Refused
from explorer.collect.store import shared_store
from explorer.server import access
from explorer.server.addresses import APP
from explorer.server.handler import STATIC, Handler, is_from_own_machine, off_loop, set_private_cookie
from explorer.server.rates import RateLimit

_COLLECT = f"../{APP}?page=collect"
_PAGE = Template((STATIC / "access.html").read_text(encoding="utf-8"), autoescape="xhtml_escape")
_KEY_GUESSES = RateLimit(burst=10, per_second=0.1)
_PROBLEMS = {
    "": "Open the study's secret link to see it in this browser.",
    "link": "This link opens no study. It may be incomplete or used up, or the study was deleted.",
    "disk": "The server could not read its studies. Try the link again in a moment.",
}


class LoginHandler(Handler):
    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode(errors="replace")))

    @property
    def chosen_settings(self) -> str:
        """Those that were chosen before the click, as in a plan's link. They come along through the key's form."""
        query = self.form.get("settings") or self.request.headers.get("Referer", "").partition("?")[2]
        chosen = dict(parse_qsl(query))
        fits = len(urlencode({"settings": urlencode(chosen)})) < self.most_bytes / 2
        return urlencode(chosen) if fits and chosen.get("page") == "collect" else ""

    def show(self, status: int, title: str, problem: str = "", asks_key: bool = False) -> None:
        self.set_status(status)
        self.finish(
            _PAGE.generate(
                title=title, problem=problem, asks_key=asks_key, back=_COLLECT, settings=self.chosen_settings
            )
        )


class HostLogin(LoginHandler):
    def get(self) -> None:
        if is_from_own_machine(self.request):
            self._admit()
        if self.request.query:
            raise self.redirect_to("host")
        self.show(200, "Host a study", asks_key=True)

    def post(self) -> None:
        if not self.is_within(_KEY_GUESSES):
            self.show(429, "Host a study", "Too many tries. Wait ten seconds.", asks_key=True)
        elif access.is_host_key(self.form.get("key", "")):
            self._admit()
        else:
            self.show(403, "Host a study", "That is not the key.", asks_key=True)

    def _admit(self) -> None:
        set_private_cookie(self, *access.host_cookie(), days=30)
        raise self.redirect_to(f"../{APP}?{self.chosen_settings}" if self.chosen_settings else _COLLECT)


class StudyLogin(LoginHandler):
    async def get(self) -> None:
        given = {name: values[-1] for name, values in parse_qs(self.request.query).items()}
        if not given.keys() & {"ticket", "secret"}:
            problem = _PROBLEMS.get(given.get("problem", ""), _PROBLEMS[""])
            return self.show(403, "The study is not open", problem)
        try:
            study = await self._study(given)
        except NotStored:
            raise self.redirect_to("open?problem=disk") from None
        if study is None:
            raise self.redirect_to("open?problem=link")
        set_private_cookie(self, *access.study_cookie(study), days=365)
        raise self.redirect_to(f"{_COLLECT}&study={study.id}")

    async def _study(self, given: dict[str, str]) -> LiveStudy | None:
        if "ticket" in given:
            return access.redeem(given["ticket"])
        if not shared_store().database.path.exists():
            return None
        try:
            study = await off_loop(shared_store().study, given.get("study", ""))
        except Refused:
            return None
        return study if access.is_secret(given["secret"], study) else None


class TrailingSlash(Handler):
    """From /apps/, the relative address of a route is one folder too deep."""

    def get(self, route: str) -> None:
        raise self.redirect_to(f"{'../' * (1 + route.count('/'))}{route}?{self.request.query}")
