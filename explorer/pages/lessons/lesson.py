"""What a lesson is: a few settings, a question, and a computation that answers it."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pandas as pd
import param
from markupsafe import Markup

from explorer.core import Progress
from explorer.models.base import Job, Model, final_result, without
from explorer.pages.url import NO_PROJECT, to_query
from explorer.plots.matrices import Matrix
from explorer.plots.tables import tag


@dataclass(frozen=True, eq=False)
class Finding:
    """A lesson at one setting. Only `story` and the previews are shown before the prediction.

    Plain strings are shown as text, and `markupsafe.Markup` as HTML.

    Parameters
    ----------
    story : str
        The situation, in a few sentences.
    answer : str
        The key of the right choice.
    headline : str
        Why that is the answer.
    numbers : dict, optional
        Figures to download, by name.
    working : sequence of str, optional
        The calculation, a line each; see `formula`.
    preview, picture : str, optional
        What is drawn before the prediction, and after it. A static page shows only inline SVG and `data:` addresses.
    preview_heatmaps, heatmaps : dict, optional
        Values of `heatmap` by title, before the prediction and after it.
    """

    story: str
    answer: str
    headline: str
    numbers: dict[str, float] = field(default_factory=dict)
    working: Sequence[str] = ()
    preview: str = ""
    picture: str = ""
    preview_heatmaps: dict[str, Matrix] = field(default_factory=dict)
    heatmaps: dict[str, Matrix] = field(default_factory=dict)

    def to_frame(self) -> pd.DataFrame:
        """The `numbers` as a table.

        Returns
        -------
        DataFrame
            `quantity,value`.
        """
        return pd.DataFrame(self.numbers.items(), columns=["quantity", "value"])

    def _repr_html_(self) -> str:
        return tag("p", tag("b", self.headline), " (simulated)") + Markup(
            self.to_frame().to_html(index=False)
        )


class Lesson(Model):
    """The base of a lesson. Each parameter that a subclass declares becomes a control, and a setting in the link.

    Parameters
    ----------
    **values
        The settings that differ from their defaults, `seed`, and the prediction as `guess`.

    Attributes
    ----------
    result : Finding
    title, question : str
    choices : dict
        The predictions on offer, by key.
    full_page : (str, type)
        The name and the model of the page that has all the controls.
    fixed : dict
        Settings of that model which have no control here.
    experiments : dict
        Buttons, and the settings that each makes.
    most_states : int
        How many combinations of settings a static page works out, each with one call of `teach`. Every slider gets
        its ends, its default and the values that buttons set, and then more steps while all combinations fit. If
        even the first do not fit, the page changes one setting at a time.
    main_setting : str
        The slider that gets the finest steps on a static page.
    """

    lesson = param.Selector(doc="The lesson's name in links: its file name without the number.")
    guess = param.Selector(objects=[""], doc="The prediction; the result is hidden while it is empty.")

    title: ClassVar[str]
    question: ClassVar[str]
    choices: ClassVar[dict[str, str]]
    full_page: ClassVar[tuple[str, type[Model]]]
    fixed: ClassVar[dict[str, Any]] = {}
    experiments: ClassVar[dict[str, dict[str, Any]]] = {}
    main_setting: ClassVar[str] = ""
    most_states: ClassVar[int] = 100
    random: ClassVar[bool] = True
    """Whether the seed matters."""
    heatmaps: ClassVar[int] = 0
    """How many heatmaps a Finding has."""

    def __init__(self, **values: Any) -> None:
        guess = values.pop("guess", "")
        super().__init__(**values)
        self.param.guess.objects = ["", *self.choices]
        self.guess = guess

    def teach(self, progress: Progress) -> Finding:
        """Work the lesson out. It runs in the background, on a copy of the settings.

        Parameters
        ----------
        progress : callable
            Pass it on to slow functions, so that they can be cancelled.

        Returns
        -------
        Finding
        """
        raise NotImplementedError

    @classmethod
    def settings(cls) -> list[str]:
        """The parameters that this lesson declares.

        Returns
        -------
        list of str
        """
        return [name for name in cls.param if name not in Lesson.param]

    def full_model(self) -> Any:
        """The full page's model in this lesson's state."""
        model_type = self.full_page[1]
        shared = {
            name: getattr(self, name) for name in ("seed", *self.settings()) if name in model_type.param
        }
        return model_type(**self.fixed | shared)

    def full_result(self, progress: Progress) -> Any:
        """The result of `full_model`.

        Parameters
        ----------
        progress : callable
            The one that `teach` was given.

        Returns
        -------
        object
        """
        return final_result(self.full_model().job(), progress)

    def full_link(self) -> str:
        """The link that opens the full page in this lesson's state, outside the user's projects."""
        return "?" + to_query(self.full_page[0], self.full_model()) + f"&project={NO_PROJECT}"

    def inputs(self) -> dict[str, Any]:
        return without(super().inputs(), "guess")

    def job(self) -> Job:
        snapshot = type(self)(**{name: getattr(self, name) for name in ("seed", *self.settings())})
        return lambda progress: iter([snapshot.teach(progress)])


def borrowed(model_type: type[Model], name: str, **changes: Any) -> Any:
    """A full page's setting, with its label and help, for a lesson to declare as its own.

    Parameters
    ----------
    model_type : type
        A class from `explorer.models`.
    name : str
        One of its parameters.
    **changes
        Another `default`, `bounds`, `objects` or `label`.

    Returns
    -------
    param.Parameter
    """
    original = model_type.param[name]
    kept = {key: copy(getattr(original, key)) for key in ("default", "label", "doc")}
    if isinstance(original, param.Selector):
        kept["objects"] = dict(original.get_range())
    elif isinstance(original, param.Number):
        kept |= {"bounds": original.bounds, "step": original.step}
    return type(original)(**kept | changes)
