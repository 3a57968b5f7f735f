import json
from dataclasses import astuple

import pytest

from explorer.core import MAX_FILE_BYTES
from explorer.models import CompareModel, CurvesModel
from explorer.pages.fields import button, control, down
from explorer.pages.form import Form
from explorer.pages.upload import UploadButton


def shown(form):
    return {field["label"]: field for field in json.loads(form.description)["root"]["children"]}


def complaints(field):
    field.complain = (problems := []).append
    return problems


def test_fields_and_model_follow_each_other():
    model = CompareModel(n=100)
    r, budget, kind, zeta = fields = [control(model, name) for name in ("r", "budget", "model", "zeta")]
    form = Form(*fields)
    assert shown(form)[zeta.label]["disabled"]
    form.edits = [[1, r.id, 1], [2, kind.id, "One-coin"]]
    assert (model.r, type(model.r), model.model) == (1, float, "one-coin")
    assert shown(form)[budget.label]["value"] == 4950 and not shown(form)[zeta.label]["disabled"]
    model.n = 10
    assert shown(form)[budget.label]["bounds"] == [0, 45]


def test_a_checklist_keeps_the_order_of_its_options():
    model = CurvesModel()
    form = Form(designs := control(model, "designs"))
    first, _, last = list(designs.options)[:3]
    form.edits = [[1, designs.id, [last, "no such design", first]]]
    assert model.designs == ["E", "T_B"]


def test_a_click_counts_once_however_often_it_is_sent():
    clicks = []
    form = Form(add := button("Add", lambda: clicks.append(1)))
    for last in (1, 2, 2, 4):
        form.receive({"edits": [[number, add.id, None] for number in range(1, last + 1)]})
    assert len(clicks) == json.loads(form.description)["heard"] == 4


@pytest.mark.parametrize("value", [None, 0, 2.5, 10**9, float("nan")])
def test_a_number_out_of_range_is_put_back_with_the_reason(value):
    model = CompareModel()
    form = Form(k := control(model, "k", typed=True))
    problems = complaints(k)
    form.edits = [[1, k.id, value]]
    assert model.k == shown(form)[k.label]["value"] == 3
    assert "a whole number from 1 to 15" in problems.pop()
    form.edits = [[2, k.id, 4]]
    assert (model.k, problems) == (4, [])


def test_hidden_disabled_and_malformed_edits_change_nothing():
    model, clicks = CompareModel(), []
    delete, zeta, p = button("Delete", lambda: clicks.append(1)), control(model, "zeta"), control(model, "p")
    form = Form(down(delete, visible=False), zeta, p)
    form.edits = [[1, delete.id, None], [2, zeta.id, 0.1], [3, p.id, "0.1"], [4, -1, 0], "junk", [5]]
    assert not clicks and model.inputs() == CompareModel().inputs()


def upload(size, *pieces):
    received = []
    field = UploadButton("Files", "", received.extend, multiple=True)
    problems = complaints(field)
    parts = [{"name": name, "piece": piece, "first": first} for name, piece, first in pieces]
    for message in ({"size": size}, *parts, {"done": True}):
        field.receive(message)
    return [astuple(file) for file in received], "".join(problems)


def test_pieces_are_joined_into_files_of_which_two_may_share_a_name():
    pieces = ("a", b"12", True), ("a", b"3", False), ("a", b"4", True), ("empty", b"", True)
    assert upload(4, *pieces) == ([("a", b"123"), ("a", b"4"), ("empty", b"")], "")


@pytest.mark.parametrize("size", [2, 4, MAX_FILE_BYTES + 1])
def test_an_upload_that_is_not_as_announced_or_too_large_is_dropped(size):
    files, problem = upload(size, ("a", b"123", True))
    assert not files and problem.startswith("Not loaded")
