"""The part of the `collect` page's form that says what participants go through."""

from collections.abc import Callable
from functools import partial

from markupsafe import Markup

from explorer.analysis.approval import low_pay
from explorer.collect.background import read_questions, tidy_lines
from explorer.collect.records import SORT, Setup
from explorer.core import InputError
from explorer.models.collect import CollectModel
from explorer.pages.fields import across, button, control, down, note, section
from explorer.pages.form import Field
from explorer.plots.people import limits_meaning, questions_as_read, sort_as_read
from explorer.plots.tables import tag


def sort_fields(model: CollectModel) -> Field:
    """Shown only for a sort."""

    def as_read() -> Markup:
        own_piles = model.own_piles or "own_piles" in model.ignored()
        return sort_as_read(Setup(kind=SORT, categories=tidy_lines(model.categories), own_piles=own_piles))

    beside = down(
        across(control(model, "own_piles"), control(model, "cards", typed=True)),
        _following(model, as_read, "categories", "own_piles", "ask"),
    )
    fields = across(_lines(model, "categories"), beside, visible=model.ask == SORT)
    model.param.watch(lambda _: fields.update(visible=model.ask == SORT), "ask")
    return fields


def procedure_fields(model: CollectModel) -> Field:
    """Closed for a quick study in class, and open once any of it is set."""

    def row(*names: str) -> Field:
        return across(*(control(model, name, typed=True) for name in names))

    def limits() -> Markup:
        return limits_meaning(model.platform != "none", bool(model.quota) or model.ask == SORT)

    def show_address(*_: object) -> None:
        for name, field in address.items():
            field.visible = name not in model.ignored()

    address = {name: control(model, name) for name in ("id_parameter", "return_url")}
    show_address()
    model.param.watch(show_address, "platform")
    following = partial(_following, model)
    is_set = (
        model.quota or model.consent or model.background or model.instructions or model.platform != "none"
    )
    form = down(
        section("Before the items"),
        across(*(_lines(model, name) for name in ("consent", "background", "instructions"))),
        following(lambda: questions_as_read(read_questions(tidy_lines(model.background))), "background"),
        section("Each person's work"),
        row("quota", "practice", "checks", "show_both"),
        section("Where people come from"),
        row("platform", "reward", "minutes", "completion_code"),
        across(*address.values()),
        following(
            lambda: tag("p", low_pay(model.reward, model.minutes), class_="warning"), "reward", "minutes"
        ),
        section("When the study has enough"),
        row("people", "total", "target"),
        following(limits, "platform", "quota", "ask"),
        visible=bool(is_set),
    )
    label = "Consent, practice, quotas and payment"
    return down(button(label, lambda: form.update(visible=not form.visible), width=330), form)


def _lines(model: CollectModel, name: str) -> Field:
    return control(model, name).update(kind="lines")


def _following(model: CollectModel, describe: Callable[[], Markup], *names: str) -> Field:
    """A note that says how these settings are understood, or what is wrong with them."""
    field = note()

    def refresh(*_: object) -> None:
        try:
            field.value = describe()
        except InputError as error:
            field.value = tag("p", str(error), class_="warning")

    refresh()
    model.param.watch(refresh, list(names))
    return field
