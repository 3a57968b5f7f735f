"""A page, a notebook and a downloaded file show the same chart."""

import html
import re
from dataclasses import replace

import holoviews as hv
import matplotlib as mpl
import numpy as np
import pytest
from bokeh import models as bk

from explorer.analysis.sweep_curves import is_quick
from explorer.crowd.methods import CROWD_METHODS
from explorer.experiments import Scenario, summarise_sweep, sweep
from explorer.experiments.sweeps import Sweep
from explorer.models.choices import method_selector
from explorer.pages import CurvesPage
from explorer.pages.curves import _chart
from explorer.plots import curves, export, phase_diagram
from explorer.plots.curves import curves_chart

SMALL = {"n": 60, "r": 0.3, "points": 3, "repeats": 2}


@pytest.fixture(scope="module")
def curves_page():
    return CurvesPage(**SMALL, methods=["spectral", "genie"])


@pytest.fixture(scope="module")
def phase_page():
    page = CurvesPage(**SMALL, view="phase", r_to=0.6)
    winners = page.result.winners.copy()
    winners.loc[:1, "winner"] = ["T_E = T_B", "T_E"]
    winners["leaders"] = [("T_E", "T_B"), ("T_E",), *winners["leaders"][2:]]
    page.result = replace(page.result, winners=winners)
    page.redraw()
    return page


def on_page(page, glyph):
    (pane,) = (pane for pane in page._stage.select() if isinstance(getattr(pane, "object", None), bk.Plot))
    return next(r.data_source.data for r in pane.object.renderers if isinstance(r.glyph, glyph))


def in_file(page):
    return export.chart_figure(_chart(page.result))


def test_page_notebook_and_file_draw_the_means_and_the_limits(curves_page):
    result = curves_page.result
    means = sorted(
        map(list, result.table.groupby(["design", "method", "p"])["vi"].mean().unstack().to_numpy())
    )
    drawn = in_file(curves_page).axes[0].lines
    for lines in (
        on_page(curves_page, bk.MultiLine)["y"],
        [curve["vi"] for curve in curves(result.table) if type(curve) is hv.Curve],
        [line.get_ydata() for line in drawn if line.get_marker() == "o"],
    ):
        np.testing.assert_allclose(sorted(map(list, lines)), means)
    limits = [limit.x[0] for limit in result.limits]
    assert len(limits) == 3 and on_page(curves_page, bk.VSpan)["x"] == limits
    assert [line.get_xdata()[0] for line in drawn if line.get_marker() != "o"] == limits


@pytest.mark.parametrize(("name", "entry"), [("curves_page", "Genie (oracle)"), ("phase_page", "TE = TB")])
def test_a_download_has_the_page_s_legend_and_words(request, name, entry):
    page = request.getfixturevalue(name)
    legend = str(page._top.object).split('class="legend">')[1]
    shown = list(
        filter(
            None,
            html.unescape(re.sub(r"</?(sub|i|svg|path|div)\b[^>]*>|<span[^>]*>", "", legend)).split(
                "</span>"
            ),
        )
    )
    saved = [re.sub(r"\$_\\mathrm\{(.)\}\$", r"\1", t.get_text()) for t in in_file(page).legends[0].texts]
    assert shown == saved and {entry, "detectability limit of TB"} <= set(saved)
    svg = html.unescape(page.downloads(page.result)["Figure as SVG"][1]().decode())
    assert page.result.headline[:40] in svg and "simulations" in svg
    assert "T_E" not in re.sub(r"<!--.*?-->", "", svg)


def test_phase_cells_agree_everywhere_and_show_no_raw_symbol(phase_page):
    result, cells = phase_page.result, on_page(phase_page, bk.Quad)
    labels = on_page(phase_page, bk.Text)["label"]
    assert labels[:2] == ["Tᴇ = Tʙ", "Tᴇ"] and not any("_" in text for text in cells["text"])
    assert all(a < x < b for a, x, b in zip(cells["left"], result.winners["p"], cells["right"], strict=True))
    assert all(a < y < b for a, y, b in zip(cells["bottom"], result.winners["r"], cells["top"], strict=True))
    patches = in_file(phase_page).axes[0].patches
    assert [mpl.colors.to_hex(patch.get_facecolor()) for patch in patches] == cells["colour"]
    diagram = phase_diagram(result.table, "p", "r")
    assert list(diagram.HeatMap.I.data["winner"][2:]) == list(result.winners["winner"][2:])
    assert list(diagram.Labels.I["winner"][2:]) == labels[2:]


def test_facets_keep_their_places_while_points_are_missing():
    vary = {"model": ["tbm", "cbm"], "r": [0.4, 0.2], "p": [0.6, 0.7, 0.9]}
    table = sweep(Scenario(n=30), vary, designs=["E"], repeats=1, jobs=1)
    planned = vary | {"design": ["E"], "method": ["spectral"]}
    chart = curves_chart(summarise_sweep(table.tail(2)), "p", "vi", ["model", "r"], planned=planned)
    titles = ["TBM, r = 0.4", "CBM, r = 0.4", "TBM, r = 0.2", "CBM, r = 0.2"]
    assert [facet.title for facet in chart.facets] == titles and chart.columns == 2
    assert [len(facet.lines) for facet in chart.facets] == [0, 0, 0, 1]
    assert [panel.opts.get().kwargs["title"] for panel in curves(table)] == sorted(titles)


def test_a_new_method_needs_only_its_line_in_the_table(monkeypatch):
    monkeypatch.setitem(CROWD_METHODS, "slow", replace(CROWD_METHODS["spectral"], label="Slow one", cost=500))
    assert method_selector("spectral").get_range()["Slow one"] == "slow"
    quick = Sweep(Scenario(n=30), {"p": [0.6, 0.9]}, designs=["E"], repeats=2)
    slow = replace(quick)
    object.__setattr__(slow, "methods", ("slow",))
    assert is_quick(quick) and not is_quick(slow)
    summary = summarise_sweep(
        sweep(quick.scenario, quick.vary, methods=["spectral", "kmeans"], repeats=1, jobs=1)
    )
    chart = curves_chart(summary.replace("kmeans", "slow"), "p", "vi")
    assert chart.legend[-1].label == "Slow one"
