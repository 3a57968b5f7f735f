"""The projected view of one study. It is built only for a browser that may open the study."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.live_study import Findings, Live, Monitor
from explorer.collect.platforms import preview_id
from explorer.collect.records import ODD, SORT, LiveStudy
from explorer.collect.store import shared_store
from explorer.files.writing import table_bytes
from explorer.pages.collect_people import PeopleView
from explorer.pages.fields import across, button, down, note
from explorer.pages.form import Field, Form
from explorer.pages.page import Download, Page
from explorer.pages.panes import STACKED_ON_PHONES, column, html, plot, row, static
from explorer.pages.study_access import Guest
from explorer.plots import collect as views
from explorer.plots.bokeh_chart import ChartFigure
from explorer.plots.chart import Chart, Facet, Scale
from explorer.plots.matrices import MatrixRow
from explorer.plots.people import standing
from explorer.plots.tables import headline, tag
from explorer.server import access
from explorer.server.fitting import cluster_apart
from explorer.server.follower import Follower
from explorer.server.runner import Schedule

SIDEBAR_STYLES = static("join-card.css")
_STYLES = static("content.css", "collect.css")
sheet = partial(html, stylesheets=_STYLES)


class LiveView:
    def __init__(self, page: Page, guest: Guest, study: LiveStudy) -> None:
        self._page, self._guest, self._study = page, guest, study
        self._follower: Follower | None = None
        self._drawn: Findings | None = None
        self._galleries: Any = None
        self._update_scheduled = False
        self._people = PeopleView(page, guest, study, self._refresh)
        self._standing = note()
        page.bar.resettable = False
        page.bar.intro = f"{study.setup.title} · “{study.setup.question}”"

    def controls(self) -> list[Field]:
        study, guest = self._study, self._guest
        url = access.join_url(study, guest.address, guest.secure)
        preview = f"?{study.setup.id_parameter}={preview_id()}" if study.setup.id_parameter else ""
        # The host's own browser keeps to the address that it is known to reach.
        alone = views.link_button("Try it yourself", access.join_path(study) + preview, target="_blank")
        k = f"&k={study.setup.k}" if study.setup.k else ""
        page = "sorts" if study.setup.kind in (SORT, ODD) else "answers"
        analyse = views.link_button(f"Analyse the {page}", f"?page={page}&study={study.id}{k}")
        self._pause = button("Pause", self._toggle_pause)
        confirm = down(
            note(tag("p", "Delete the study and all its answers for good?", class_="warning")),
            across(
                button("Keep it", lambda: confirm.update(visible=False)),
                button("Delete for good", self._delete, look="danger main"),
            ),
            visible=False,
        )
        # Without a person's id in it, the link lets nobody in.
        entrance = views.platform_card() if study.setup.id_parameter else views.join_card(url)
        return [
            *map(note, (entrance, alone, analyse)),
            self._people.button,
            self._standing,
            across(self._pause, button("Delete…", lambda: confirm.update(visible=True), look="danger")),
            confirm,
            note(tag("a", "All studies, or a new one", href="?page=collect")),
        ]

    def content(self) -> list[Any]:
        count = 2 if self._study.setup.kind == "both" else 1
        share = 30 * count  # the heatmaps' percentage of the width
        self._heatmaps = MatrixRow(count, slot=1.24, pixels=240 * count)
        self._curve = ChartFigure(
            legend=True,
            sizing_mode="scale_width",
            aspect_ratio=(100 - share) / 28,
            min_height=220,
        )
        self._curve.x_format = "{:,.0f} s"
        self._summary, self._titles, self._gallery_area = (
            sheet(headline("Opening the study…")),
            sheet(),
            column(),
        )
        matrices = column(
            self._titles,
            plot(self._heatmaps.figure),
            styles={"min-width": f"{share}%", "max-width": f"{share}%"},
        )
        return [
            Form(self._people.fields),
            self._summary,
            row(matrices, column(plot(self._curve.figure)), stylesheets=[STACKED_ON_PHONES]),
            self._gallery_area,
        ]

    def follow(self, schedule: Schedule) -> None:
        """Show every change from now on, without the dimming that a new job would bring."""

        def on_update() -> None:
            if not self._update_scheduled:
                self._update_scheduled = True
                schedule(partial(self._show_latest, follower))

        self.stop()
        self._follower = follower = Follower(
            Monitor(shared_store(), self._study.id, cluster_apart), on_update
        )
        follower.start()

    def stop(self) -> None:
        if self._follower:
            self._follower.stop()

    def show(self, live: Live) -> None:
        self._study = live.tally.study
        collected = live.tally.collected
        self._people.follow(self._study, live.tally.changes)
        self._standing.value = standing(self._study.setup, collected.has_enough, collected.answers.notes)
        self._pause.label = "Resume" if self._study.paused else "Pause"
        self._summary.object, self._titles.object = views.live_summary(live), views.heatmap_titles(live)
        self._heatmaps.show(views.heatmaps(live))
        if self._galleries is None:
            styles = [*_STYLES, views.picture_styles(live.items)]
            self._galleries = sheet(views.live_galleries(live), stylesheets=styles)
            self._gallery_area.objects = [self._galleries]
        if live.findings is not self._drawn:
            self._drawn, self._galleries.object = live.findings, views.live_galleries(live)
            lines = views.error_lines(live)
            measure = "VI to the truth (0 is perfect)" if live.has_truth else "Expected misplaced items"
            top = max([1.0, *(float(np.max(np.asarray(line.y))) for line in lines)])
            axes, up = (
                (("seconds", "Worker time spent, s"), ("error", measure)),
                Scale((-0.03 * top, 1.05 * top)),
            )
            self._curve.draw(Chart(*axes, (), [Facet(lines=lines)], (), y_scale=up))

    def downloads(self, live: Live) -> dict[str, Download]:
        key = self._study.id
        tables: dict[str, Callable[[], pd.DataFrame]] = {
            "Answers": lambda: shared_store().collected(key).answers.to_frame(),
            "Participants": self._people.table,
            "Items": lambda: pd.DataFrame({"item": live.items.ids, "text": live.items.texts}),
        }
        if (truth := live.tally.collected.truth) is not None:
            tables["Truth"] = lambda: pd.DataFrame({"item": truth.index, "label": truth.to_numpy()})
        if live.findings:
            tables["Clusters"] = live.findings.clustering.to_frame

        def export(make: Callable[[], pd.DataFrame]) -> bytes:
            self._guest.study(key)
            return table_bytes(make())

        offers: dict[str, Download] = {
            label: (f"{label.lower()}-{key}.csv", partial(export, make)) for label, make in tables.items()
        }
        return offers | {"Secret link": (f"secret-link-{key}.txt", self._secret_file)}

    def _secret_file(self) -> bytes:
        study = self._guest.study(self._study.id)
        url = access.secret_url(study, self._guest.address, self._guest.secure)
        return f"{study.setup.title}\n\nWhoever has this link can see, export and delete the study:\n{url}\n".encode()

    def _show_latest(self, follower: Follower) -> None:
        self._update_scheduled, page = False, self._page
        with page.one_repaint():
            page.report(follower.problem, "job")
            if live := follower.live:
                page.result = live
                self.show(live)
                page.bar.state = "ready"
                page.list_downloads()

    def _toggle_pause(self) -> None:
        key, paused = self._study.id, not self._study.paused
        self._page.in_background(
            "pause", lambda: shared_store().pause(self._guest.study(key).id, paused), self._refresh
        )

    def _refresh(self, _: object = None) -> None:
        if self._follower is None:
            self._page.compute()

    def _delete(self) -> None:
        def leave(_: object) -> None:
            self.stop()
            self._page.bar.go_to("?page=collect")

        self._page.in_background(
            "delete", lambda: shared_store().delete(self._guest.study(self._study.id).id), leave
        )
