"""Pictures as files for slides, and as static HTML."""

import io
import re
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pytest
from markupsafe import Markup
from PIL import Image, ImageColor

from explorer.pages import ComparePage, RecoveryPage
from explorer.pages.lessons import bars
from explorer.pages.lessons.parts import bar_charts
from explorer.plots import palette
from explorer.plots.chart import Chart, Facet, Key, Point
from explorer.plots.export import chart_image
from explorer.plots.lettering import ems, placed
from explorer.plots.matrices import DIFFERENT, NOT_ASKED, SAME, Matrix
from explorer.plots.static import static_html

AWKWARD = ["$5 or $^", "<b>&amp;", "日本語", "שלום", "_first", r"a\$b"]


def texts(svg):
    found = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(part.strip() for part in text.itertext()) for text in found]


def test_users_text_stays_text_in_titles_legends_and_labels():
    points = [Point(0, at, label=name, tip=f"{name}\x00") for at, name in enumerate(AWKWARD)]
    chart = Chart(("x", "across"), ("y", "up"), (), [Facet(points=points)], list(map(Key, AWKWARD)))
    shown = texts(chart_image(chart, AWKWARD[0], "", "svg"))
    assert [shown.count(name) for name in AWKWARD] == [3, 2, 2, 2, 2, 2]
    inline = static_html(chart)
    assert set(AWKWARD) < set(texts(inline)) and inline.count("<title>") == len(AWKWARD)
    assert "<style" not in inline and "<b>" not in inline


def test_compare_s_heatmaps_are_a_slide_with_the_page_s_numbers():
    page = ComparePage(n=30)
    offers = page.downloads(page.result)
    name, make = offers["Heatmaps as SVG"]
    words = " ".join(texts(make()))
    assert name == "simulated-answers.svg"
    for part in ("(simulated)", "not asked", "30 items", f"{page.result['E'].scores.misplaced} misplaced"):
        assert part in words
    assert Image.open(io.BytesIO(offers["Confusion matrices as PNG"][1]())).size == (1920, 1080)


@pytest.mark.slow
@pytest.mark.parametrize("extreme", [{"r": 0}, {"r": 1, "p": 1, "q": 0}], ids=str)
def test_recovery_s_figures_are_labelled_at_the_extremes(extreme):
    page = RecoveryPage(n=30, **extreme)
    files = [make() for name, make in page.downloads(page.result).values() if name.endswith(".svg")]
    assert len(files) == 4 and all("(simulated)" in " ".join(texts(file)) for file in files)


def test_bars_are_found_in_a_lecturer_s_markup():
    rows = [(Markup("<i>a</i> &amp; b"), 2), ('"<c>', np.int64(5))]
    picture = Markup("<p>Mine</p>{}").format(bars(rows, "d", 5, "Items")) + bars([("d", 0.5)])
    first, _ = bar_charts(picture)
    assert first.facets[0].row_names == ["a & b", '"<c>'] and first.x[1] == "Items"
    assert [(bar.right, bar.figure) for bar in first.facets[0].boxes] == [(2, "2"), (5, "5")]
    assert bar_charts(str(picture)) == [] and static_html("<p>") == "&lt;p&gt;"


def test_a_static_matrix_has_a_pixel_of_the_right_colour_for_each_pair():
    colours = {NOT_ASKED: palette.NOT_ASKED, SAME: palette.SAME, DIFFERENT: palette.DIFFERENT}
    cells = np.random.default_rng(0).choice(list(colours), (9, 9)).astype(np.uint8)
    html = static_html({"<A>": Matrix(cells, np.arange(9), "9 items")})
    image = Image.open(io.BytesIO(b64decode(re.search(r'base64,([^"]+)', html)[1]))).convert("RGB")
    assert np.array_equal(image, [[ImageColor.getrgb(colours[cell]) for cell in row] for row in cells])
    assert "&lt;A&gt;" in html


def test_labels_stay_in_the_frame_and_off_each_other():
    dots = np.random.default_rng(0).uniform(0, 200, (60, 2))
    boxes = []
    for at, across, up in placed(dots, ["label"] * 60, dots, (0, 0, 200, 200), 10):
        x, y = dots[at] + (across, up)
        boxes.append((*sorted((x, x + np.sign(across) * 10 * ems("label"))), y - 5, y + 5))
    assert 10 < len(boxes) < 60 and np.min(boxes) >= 0 and np.max(boxes) <= 200
    for at, (left, right, bottom, top) in enumerate(boxes):
        assert all(right <= a or b <= left or top <= c or d <= bottom for a, b, c, d in boxes[:at])
