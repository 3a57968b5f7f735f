"""Every public model behaves as a user of Param expects."""

import copy
import pickle
from dataclasses import dataclass

import holoviews as hv
import pandas as pd
import panel as pn
import param
import pytest

from explorer import InputError, models, pages
from explorer.core import no_progress
from explorer.datasets import load_sample

CASES = {
    "AnswersModel": ({"method": "spectral", "k": 3}, "k", 2),
    "CollectModel": ({"n": 6}, "n", 9),
    "CompareModel": ({"n": 30, "r": 0.5}, "p", 0.6),
    "CurvesModel": ({"n": 30, "r": 0.5, "points": 2, "repeats": 2, "designs": ["E"]}, "q", 0.1),
    "PerceptionModel": ({"view": "figure1"}, "seed", 1),
    "PlanModel": ({"n": 20, "budget": 5}, "budget", 2),
    "RecoveryModel": ({"n": 20, "r": 0.8}, "p", 0.6),
    "SortsModel": ({}, "k", 2),
}
COPIERS = {"deepcopy": copy.deepcopy, "pickle": lambda model: pickle.loads(pickle.dumps(model))}
each_copier = pytest.mark.parametrize("duplicate", COPIERS.values(), ids=COPIERS)


@dataclass(eq=False)
class Echo:
    """Stands in for a result, and says which inputs it came from."""

    inputs: dict


@dataclass
class Case:
    model: object
    name: str
    value: object
    runs: list

    def change(self):
        setattr(self.model, self.name, self.value)

    def is_new(self, result):
        return result.inputs[self.name] == self.value


@pytest.fixture(params=CASES)
def real(request):
    inputs, name, value = CASES[request.param]
    return Case(getattr(models, request.param)(**copy.deepcopy(inputs)), name, value, [])


@pytest.fixture
def case(real, monkeypatch):
    """A model whose job only notes that it ran."""

    def job(model):
        result = Echo(model.inputs())

        def run(progress):
            real.runs.append(result)
            yield result

        return run

    monkeypatch.setattr(type(real.model), "job", job)
    return real


def test_all_public_models_are_covered():
    assert set(CASES) == set(models.__all__)


def test_a_watcher_of_an_input_reads_what_a_new_model_would_give(real):
    model, seen = real.model, []
    before = model.result.to_frame()
    model.param.watch(lambda _: seen.append(model.result.to_frame()), real.name)
    real.change()
    inputs, name, value = CASES[type(model).__name__]
    pd.testing.assert_frame_equal(seen[0], type(model)(**inputs | {name: value}).result.to_frame())
    assert not seen[0].equals(before)


class Dashboard(param.Parameterized):
    model = param.Parameter()


def by_depends(model, name, hear):
    class Follower(Dashboard):
        @param.depends(f"model.{name}", watch=True)
        def follow(self):
            hear(getattr(self.model, name))

    return Follower(model=model)


def by_rx(model, name, hear):
    expression = model.param[name].rx()
    expression.rx.watch(hear)
    return expression


WAYS = {
    "watch": lambda model, name, hear: model.param.watch(lambda event: hear(event.new), name),
    "watch_values": lambda model, name, hear: model.param.watch_values(lambda **new: hear(new[name]), name),
    "bind": lambda model, name, hear: pn.bind(hear, model.param[name], watch=True),
    "depends on a function": lambda model, name, hear: param.depends(model.param[name], watch=True)(hear),
    "depends on a method": by_depends,
    "rx": by_rx,
}
each_way = pytest.mark.parametrize("follow", WAYS.values(), ids=WAYS)


@each_way
@pytest.mark.parametrize("followed", ["input", "_revision"])
def test_whoever_hears_of_a_change_reads_the_new_result(case, follow, followed):
    model, seen = case.model, []
    old = model.result
    _kept = follow(model, case.name if followed == "input" else followed, lambda _: seen.append(model.result))
    case.change()
    assert len(seen) == 1 and case.is_new(seen[0])
    assert case.runs == [old, model.result]


@each_way
def test_one_can_depend_on_the_result_itself(case, follow):
    seen = []
    _kept = follow(case.model, "result", lambda result: seen.append(result))
    case.change()
    assert seen == [case.model.result] and case.is_new(seen[0])


def test_the_event_has_the_old_and_the_new_result_even_if_another_watcher_read_it_first(case):
    model, events = case.model, []
    old = model.result
    model.param.watch(lambda _: model.result, [case.name, "_revision"])
    model.param.watch(events.append, "result")
    case.change()
    assert [(event.old, event.new) for event in events] == [tuple(case.runs)] == [(old, model.result)]


def test_a_subclass_can_depend_on_the_result(case):
    seen = []

    class Own(type(case.model)):
        @param.depends("result", watch=True)
        def follow(self):
            seen.append(self.result)

    model = Own()
    assert not case.runs
    setattr(model, case.name, case.value)
    assert seen == case.runs and case.is_new(*seen)


def test_panes_and_expressions_show_the_current_result(case):
    model = case.model

    def text(result):
        return str(result.inputs[case.name])

    expression = model.param.result.rx().inputs[case.name]
    pane = pn.pane.Str(pn.bind(text, model.param.result))
    plot = hv.DynamicMap(pn.bind(lambda result: hv.Text(0, 0, text(result)), model.param.result))
    assert pane.object == plot[()].text == str(expression.rx.value) == str(getattr(model, case.name))
    case.change()
    assert pane.object == plot[()].text == str(expression.rx.value) == str(case.value)
    assert len(case.runs) == 2


def test_nothing_is_computed_until_the_result_is_read(case):
    model = case.model
    model.param.unwatch(model.param.watch(print, "result"))
    form = pn.Param(model)
    form.get_root()
    case.change()
    repr(model), model.param.values(), model.param.pprint(), model.param._repr_html_(), pn.panel(model)
    model.param.serialize_value("result"), pickle.dumps(model), copy.deepcopy(model), model.reset()
    assert not case.runs
    assert isinstance(model.param.result, param.Parameter) and "result" in model.param
    assert model.result is model.result and len(case.runs) == 1


def test_several_changes_at_once_are_one_result(case):
    model, events = case.model, []
    model.param.watch(events.append, "result")
    model.param.update({"seed": 5, case.name: case.value})
    model.param.update({case.name: case.value})
    assert (len(events), len(case.runs), model._revision) == (1, 1, 1)


def test_a_trigger_counts_as_a_change(case):
    model, events = case.model, []
    model.param.watch(events.append, "result")
    model.param.trigger("result")
    model.param.trigger(case.name)
    assert [event.new for event in events] == case.runs and len(events) == 2


def test_a_remembered_result_is_announced_and_not_computed_again(case):
    model, events = case.model, []
    (result,) = model.job()(no_progress)
    model.param.watch(events.append, "result")
    model.remember(result)
    assert [event.new for event in events] == [model.result] == case.runs
    with pytest.raises(AttributeError, match="cannot be set"):
        model.result = Echo({})


def test_a_page_does_not_listen_to_the_result(real, monkeypatch):
    page_type = getattr(pages, type(real.model).__name__.replace("Model", "Page"))
    monkeypatch.setattr(page_type, "compute", lambda page: None)
    monkeypatch.setattr(type(real.model), "job", lambda model: pytest.fail("The result was computed."))
    page_type(real.model)
    real.change()
    assert real.model._revision == 1


def test_the_form_has_a_working_widget_for_an_input_and_none_for_the_rest(case):
    model = case.model
    widgets = {widget.name: widget for widget in pn.Param(model).layout}
    assert not {"Revision", "Result"} & set(widgets)
    widgets[model.param[case.name].label].value = case.value
    assert case.is_new(model.result)


def test_the_values_make_an_equal_model(case):
    assert not case.is_new(case.model.result)
    case.change()
    assert type(case.model)(**case.model.param.values()).inputs() == case.model.inputs()


@each_copier
def test_a_copy_gives_the_same_result(real, duplicate):
    result = real.model.result
    pd.testing.assert_frame_equal(duplicate(real.model).result.to_frame(), result.to_frame())


@each_copier
@pytest.mark.slow
def test_a_copy_is_independent_and_follows_changes_as_the_original_would(case, duplicate):
    model, heard = case.model, []
    model.param.watch(lambda *events: heard.extend(events), [*model.param, "result"])
    pn.Param(model)
    before = model.param.values()
    selectors = {n: p for n, p in model.param.objects().items() if isinstance(p, param.Selector)}
    changes = [(case.name, case.value)] + [
        (name, [choice] if isinstance(selector, param.ListSelector) else choice)
        for name, selector in selectors.items()
        for choice in selector.objects
    ]
    twin, control = duplicate(model), type(model)(**before)
    for name, value in changes:
        for each in (twin, control):
            setattr(each, name, value)
        assert twin.setting_values() == control.setting_values(), name
        assert twin.result.inputs == twin.inputs()
    assert model.param.values() == before and not heard


@each_copier
def test_a_copy_keeps_files(duplicate):
    model = models.PlanModel()
    model.use_items(pd.DataFrame({"text": list("abcd")}, index=list("wxyz")))
    model.use_pilot(load_sample("pairs").answers)
    twin = duplicate(model)
    assert twin.items.equals(model.items) and twin.items is not model.items
    assert (twin.n, twin.crowd, len(twin.pilot)) == (4, "pilot", len(model.pilot))


def test_inputs_without_a_result_are_refused_where_they_are_set_and_the_model_goes_on():
    model, seen = models.CompareModel(n=10), []
    model.param.watch(lambda event: seen.append(event.new.scenario.k), "result")
    with pytest.raises(InputError, match="too few"):
        model.k = 12
    model.k = 2
    assert (seen, model._revision) == ([2], 2)


@each_way
@pytest.mark.parametrize(
    ("model_type", "name", "value", "brings"),
    [
        (models.CompareModel, "budget", 0, {"r": 0}),
        (models.CompareModel, "preset", "Figure 5: K = 8", {"k": 8, "n": 1200}),
        (models.CurvesModel, "model", "one-coin", {"x": "zeta"}),
        (models.PlanModel, "items", pd.DataFrame(index=list("abc")), {"n": 3}),
    ],
)
def test_nobody_sees_a_change_without_what_it_brings_along(
    model_type, name, value, brings, follow, monkeypatch
):
    monkeypatch.setattr(model_type, "job", lambda model: lambda _: iter([Echo(model.inputs())]))
    model, seen = model_type(), []
    _kept = [follow(model, each, lambda _: seen.append(model.result)) for each in (name, "result")]
    setattr(model, name, value)
    assert len(seen) >= 2 and len(set(seen)) == 1
    assert {key: seen[0].inputs[key] for key in brings} == brings
