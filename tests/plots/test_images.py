import holoviews as hv
import numpy as np
import pytest
from bokeh import models as bk

from explorer import InputError
from explorer.crowd import Adjacency, confusion_matrix, recover
from explorer.experiments import Scenario
from explorer.plots import adjacency_heatmap, adjacency_image, confusion_heatmap, palette, recovered_image

GRAPH = Adjacency.from_answers(Scenario(n=30, r=0.5).simulate("E"))
LABELS = np.tile(["b", "a", "c"], 10)
ORDER = np.concatenate([np.arange(start, 30, 3) for start in range(3)])


def rendered(element):
    return hv.render(element, backend="bokeh")


def test_each_answer_is_drawn_in_its_place_and_colour():
    figure = rendered(adjacency_image(GRAPH, LABELS))
    (image,) = figure.renderers
    mapper, cells = image.glyph.color_mapper, image.data_source.data["image"][0]
    colours = np.array(mapper.palette)[((cells - mapper.low) / (mapper.high - mapper.low) * 3).astype(int)]
    dense = GRAPH.to_numpy()[np.ix_(ORDER, ORDER)]
    expected = np.select([dense == 1, dense == 0], [palette.SAME, palette.DIFFERENT], palette.NOT_ASKED)
    assert (colours == expected).all() and figure.y_range.start > figure.y_range.end


def test_the_recovered_matrix_is_ordered_by_the_labels():
    recovery = recover(GRAPH.to_numpy(0), 0.3, 300)
    for given, matrix in ((recovery, recovery.low_rank), (recovery.sparse, recovery.sparse)):
        drawn = recovered_image(given, LABELS).dimension_values("entry", flat=False)
        np.testing.assert_allclose(drawn, matrix[np.ix_(ORDER, ORDER)], atol=1e-6)


@pytest.mark.parametrize(
    ("model", "truth", "answer", "at"), [("cbm", "llm", "lmj", (4, 1)), ("sbm", "ll", "lm", (1, 0))]
)
def test_a_confusion_matrix_has_truths_across_and_answers_down(model, truth, answer, at):
    matrix = confusion_matrix(model, p=0.8, q=0.1)
    heatmap = confusion_heatmap(matrix)
    assert heatmap.dframe().set_index(["truth", "answer"])["chance"][truth, answer] == matrix[at]
    figure = rendered(heatmap)
    texts = figure.renderers[-1].data_source.data
    assert (
        dict(zip(zip(texts["x"], texts["y"], strict=True), texts["text"], strict=True))[truth, answer]
        == f"{matrix[at]:.3f}"
    )
    assert figure.x_range.factors == figure.y_range.factors[::-1] and set(figure.x_range.factors[0]) == {"l"}


def test_they_combine_and_take_options_and_have_labels_and_hover():
    elements = adjacency_image(GRAPH), recovered_image(np.eye(30)), confusion_heatmap(confusion_matrix("tbm"))
    layout = elements[0] + elements[1] + elements[2]
    assert len(list(rendered(layout).select({"type": bk.Plot}))) == 3
    for element in elements:
        figure = rendered(element.opts(title="Mine", cmap="viridis", width=500, height=450))
        assert figure.title.text == "Mine" and figure.xaxis.axis_label and figure.yaxis.axis_label
        assert (figure.width, figure.height, figure.frame_width) == (500, 450, None)
        assert len(figure.select({"type": bk.HoverTool})) == 1


@pytest.mark.parametrize(("n", "caption"), [(1, "1 items"), (2, "2 items"), (900, "500 of 900 items")])
def test_any_number_of_items_is_drawn_and_a_sample_says_so(n, caption):
    assert caption in rendered(recovered_image(np.eye(n))).xaxis.axis_label


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda: adjacency_image(GRAPH, [0, 1]), "30 items"),
        (lambda: adjacency_heatmap(GRAPH, [0, 1]), "30 items"),
        (lambda: adjacency_image(3), "not this int"),
        (lambda: recovered_image(np.ones((2, 3))), "square"),
        (lambda: recovered_image(np.ones((0, 0))), "square"),
        (lambda: confusion_heatmap("cbm"), "square"),
        (lambda: confusion_heatmap(np.eye(3)), "2 rows for edges or 5"),
    ],
)
def test_bad_input_is_named(draw, cause):
    with pytest.raises(InputError, match=cause):
        draw()
