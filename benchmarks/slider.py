"""Slider to repainted page at n = 450, beside a bare Panel app that only swaps one heatmap.

Run from the top of a checkout: python -m benchmarks.slider
Both are open at once and moved in turn, since the machine's speed drifts.
"""

import tempfile
from pathlib import Path

import numpy as np
import psutil

from tests.browser.harness import Visitor, chromium, serving

BARE_APP = """
import numpy as np, panel as pn, panel_material_ui as mui
from bokeh.plotting import figure
plot, slider = figure(), mui.FloatSlider(label="cluster, p", value=0.7, step=0.01)
source = plot.image([np.zeros((450, 450), "u1")], x=0, y=0, dw=1, dh=1).data_source
slider.param.watch(lambda _: source.data.update(image=[np.random.randint(0, 3, (450, 450), "u1")]), "value")
mui.Page(sidebar=[slider], main=[plot]).servable()
"""

# Times from the key press to the frame after the first, and after the last, change of the heatmaps' data.
STOPWATCH = """() => {
  const sources = [...Bokeh.documents[0].all_models].filter((model) => model.data?.image)
  window.paints = []
  document.addEventListener("keydown", () => { window.pressed = performance.now(); window.paints = [] }, true)
  for (const source of sources) source.properties.data.change.connect(() =>
    requestAnimationFrame(() => setTimeout(() => window.paints.push(performance.now() - window.pressed))))
}"""


DRAG = """(slider) => setInterval(() => {
  slider.value = 0.6 + Math.round(20 * Math.random()) / 100
  slider.dispatchEvent(new Event("input"))
}, 100)"""


def moved(visitor, server, key):
    """Milliseconds to the first and to the last repaint, and of server CPU, for a move."""
    process = psutil.Process(server.pid)
    cpu = sum(process.cpu_times()[:2])
    visitor.slider("cluster, p").press(key)
    visitor.page.wait_for_timeout(900)
    paints = visitor.page.wait_for_function("window.paints.length && window.paints").json_value()
    return paints[0], paints[-1], 1000 * (sum(process.cpu_times()[:2]) - cpu)


def measure(*apps):
    return np.array([[moved(*app, key) for app in apps] for key in ["ArrowRight"] * 10 + ["ArrowLeft"] * 10])


def report(when, moves, bare):
    matrices, clusters = (f"{time:.0f} ms ({time / bare:.2f}× bare)" for time in np.median(moves, axis=0)[:2])
    print(
        f"{when}: heatmaps {matrices}, clusters {clusters}; server CPU {moves[:, 2].mean():.0f} ms",
        flush=True,
    )


def main():
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "bare.py").write_text(BARE_APP)
        with serving(app=f"{folder}/bare.py") as bare_server, serving() as server:
            apps = [(Visitor(browser, each.url), each) for each in (bare_server, server)]
            for visitor, each in apps:
                visitor.page.goto(each.url)
                visitor.slider("cluster, p").wait_for()
                visitor.page.wait_for_timeout(5000)
                visitor.page.evaluate(STOPWATCH)
            moves = measure(*apps)
            bare = np.median(moves[:, 0, 0])
            print(f"bare Panel app, one heatmap: {bare:.0f} ms; server CPU {moves[:, 0, 2].mean():.0f} ms")
            report("alone", moves[:, 1], bare)
            other = Visitor(browser, server.url)
            other.open("n=1500&r=0.5")
            other.slider("cluster, p").evaluate(DRAG)
            report("while another visitor drags at n = 1,500", measure(apps[1])[:, 0], bare)


if __name__ == "__main__":
    main()
