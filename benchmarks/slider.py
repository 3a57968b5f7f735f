"""Slider to repainted page at n = 450, beside a bare Panel app that only swaps one heatmap.

Run from the top of a checkout: python -m benchmarks.slider [OTHER_CHECKOUT]
"""

import statistics
import sys
import tempfile
from pathlib import Path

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
  const source = [...Bokeh.documents[0].all_models].find((model) => model.data?.image)
  window.paints = []
  document.addEventListener("keydown", () => { window.pressed = performance.now(); window.paints = [] }, true)
  source.properties.data.change.connect(() =>
    requestAnimationFrame(() => setTimeout(() => window.paints.push(performance.now() - window.pressed))))
}"""


def measure(visitor, server, moves=20):
    """Milliseconds to the first and to the last repaint, and of server CPU, for a move."""
    visitor.page.wait_for_timeout(3000)
    visitor.page.evaluate(STOPWATCH)
    paints, process = [], psutil.Process(server.pid)
    cpu = sum(process.cpu_times()[:2])
    for move in range(moves):
        visitor.slider("cluster, p").press("ArrowRight" if move < moves / 2 else "ArrowLeft")
        visitor.page.wait_for_timeout(900)
        paints.append(visitor.page.evaluate("window.paints"))
    first, last = (statistics.median(times[end] for times in paints if times) for end in (0, -1))
    return first, last, 1000 * (sum(process.cpu_times()[:2]) - cpu) / moves


def main():
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "bare.py").write_text(BARE_APP)
        with serving(app=f"{folder}/bare.py") as server:
            visitor = Visitor(browser, server.url)
            visitor.page.goto(server.url)
            bare = measure(visitor, server)[0]
        print(f"bare Panel app, one heatmap: {bare:.0f} ms")
        for checkout in sys.argv[1:]:
            with serving(checkout=Path(checkout).resolve()) as server:
                visitor = Visitor(browser, server.url)
                visitor.open()
                report(f"alone, in {checkout}", measure(visitor, server), bare)
        with serving() as server:
            visitor = Visitor(browser, server.url)
            visitor.open()
            report("alone", measure(visitor, server), bare)
            other = Visitor(browser, server.url)
            other.open("n=1500&r=0.5")
            other.slider("cluster, p").evaluate("""(slider) => {
              const drag = setInterval(() => {
                slider.value = 0.6 + Math.round(20 * Math.random()) / 100
                slider.dispatchEvent(new Event("input"))
              }, 100)
              setTimeout(() => clearInterval(drag), 30_000)
            }""")
            report("while another visitor drags at n = 1,500", measure(visitor, server), bare)


def report(when, times, bare):
    matrices, clusters = (f"{time:.0f} ms ({time / bare:.1f}× bare)" for time in times[:2])
    print(f"{when}: matrices and heatmaps {matrices}, clusters {clusters}; server CPU {times[2]:.0f} ms")


if __name__ == "__main__":
    main()
