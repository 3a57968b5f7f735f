"""Set up a live study, or read one."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import param

from explorer.analysis.item_features import UNSEEN
from explorer.analysis.live_study import Live as Live
from explorer.analysis.live_study import Monitor
from explorer.analysis.study_preview import Preview
from explorer.collect.records import PARTICIPANT_PICTURE_SIDE, LiveStudy, Setup, StudyItems, check_items
from explorer.collect.store import shared_store
from explorer.datasets.study_items import items_from_uploads, make_digit_items, make_shape_items
from explorer.encoders.encoding import encode
from explorer.models.base import HIDDEN, Job, Model
from explorer.models.choices import optional_encoder_selector
from explorer.models.item_files import items_parameter, table_lines

_SOURCES = {
    "shapes": "Generated shapes",
    "digits": "Handwritten digits (UCI; Alpaydin and Kaynak)",
    "upload": "Uploaded items",
}
_digits, _shapes = lru_cache(4)(make_digit_items), lru_cache(4)(make_shape_items)


class CollectModel(Model):
    """Sets up a live study, or reads one; the model behind the `collect` page.

    It checks no access: whoever runs it can read the store's file anyway.

    Parameters
    ----------
    **values
        Any of the inputs, such as `source`, `items`, `images`, `ask` and `study`.
        `CollectModel.param` describes them all.

    Attributes
    ----------
    result : Preview or Live
        The items that `start` would ask about or, with `study`, that study as it stands.
    """

    source = param.Selector(
        objects={"Shapes": "shapes", "Handwritten digits": "digits", "Your own": "upload"},
        label="What to sort",
        doc="The shapes and digits are built in, and work offline.",
    )
    n = param.Integer(
        36,
        bounds=(6, 200),
        label="Number of items",
        doc="About one or two for each person suits three minutes.",
    )
    kinds = param.Integer(
        3, bounds=(2, 6), label="Kinds", doc="The method is told this number, but not which item is which."
    )
    difficulty = param.Number(
        0.4,
        bounds=(0, 1),
        step=0.05,
        label="Difficulty",
        doc="Bends the outlines, and frees colour from kind.",
    )
    images = param.Dict({}, precedence=HIDDEN, doc="Your pictures, as `read_images` gives them.")
    items = items_parameter("Your Items, or the table of `read_items`.")
    truth = param.Series(
        None, allow_None=True, precedence=HIDDEN, doc="True classes of your items, for scoring only."
    )
    k = param.Integer(
        0, bounds=(0, 100), label="Clusters, K (0: estimate)", doc="At most this many are found."
    )
    ask = param.Selector(
        objects={"Both": "both", "Pairs": "pairs", "Triangles": "triangles"},
        label="Questions",
        doc="With both, everybody gets pairs and triangles, and the two are compared.",
    )
    adaptive = param.Selector(
        objects={"Random": False, "Adaptive": True},
        label="Choice",
        doc="Adaptive asks about the items in doubt. Random is the paper's, and fair to edges against triangles.",
    )
    encoder = optional_encoder_selector()
    title = param.String("Let the class be the crowd", label="Title", doc="The study's name in your list.")
    question = param.String(Setup.question, label="Wording", doc="What participants read above the items.")
    study = param.String("", doc="The id of the stored study to read.")

    unkept = ("study",)
    view_options = ("k", "ask", "adaptive", "encoder", "title", "question")

    def ignored(self) -> set[str]:
        unused = {
            "shapes": {"k"},
            "digits": {"k", "difficulty"},
            "upload": {"n", "kinds", "difficulty", "seed"},
        }
        return unused[self.source]

    def shareable(self) -> dict[str, Any]:
        if self.study:
            return {"study": self.study}
        return {
            name: value
            for name, value in super().shareable().items()
            if (name, value) != ("source", "upload")
        }

    def file_lines(self) -> list[str]:
        if self.study or self.source != "upload":
            return []
        lines = ['model.source = "upload"', *table_lines({"items": self.items, "truth": self.truth})]
        if self.images:
            files = list(getattr(self.images, "files", self.images))
            lines.append(f"model.images = files.read_images({files!r}, side={PARTICIPANT_PICTURE_SIDE})")
        return lines

    def start(self) -> LiveStudy:
        """Store a new study with these settings.

        Returns
        -------
        LiveStudy
            Put its `id` in `study` to read it.
        """
        k = self.k if self.source == "upload" else self.kinds
        items, encoder = self._item_maker()(), "" if self.encoder == UNSEEN else self.encoder
        if encoder:
            encode(items, encoder)  # so that it fails now, and not during the study
        setup = Setup(
            self.title, self.question, self.ask, self.adaptive, k, _SOURCES[self.source], self.seed, encoder
        )
        return shared_store().create(setup, items)

    def job(self) -> Job:
        study, source, make_items = self.study, _SOURCES[self.source], self._item_maker()
        if study:
            return lambda _: Monitor(shared_store(), study).stages()
        if self.source == "upload" and not self.images and self.items is None:
            return lambda _: iter([Preview(StudyItems.of([]), source)])
        return lambda _: iter([Preview(check_items(make_items()), source)])

    def _item_maker(self) -> Callable[[], StudyItems]:
        """Makes the items for the inputs as they are now."""
        return {
            "shapes": partial(_shapes, self.n, self.kinds, self.difficulty, self.seed),
            "digits": partial(_digits, self.n, self.kinds, self.seed),
            "upload": partial(items_from_uploads, self.images, self.items, self.truth),
        }[self.source]
