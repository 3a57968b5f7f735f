"""Set up a live study, or read one."""

import secrets
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

import param

from explorer.analysis.item_features import UNSEEN
from explorer.analysis.live_study import Monitor
from explorer.analysis.study_preview import Preview
from explorer.collect.platforms import PROLIFIC_ID, PROLIFIC_RETURN, SONA_ID
from explorer.collect.records import (
    MAX_PARTICIPANTS,
    MAX_STUDY_QUESTIONS,
    MOST_CARDS,
    ODD,
    PARTICIPANT_PICTURE_SIDE,
    SORT,
    LiveStudy,
    Setup,
    StudyItems,
    check_items,
)
from explorer.collect.store import shared_store
from explorer.core import EncodingNote, InputError
from explorer.data.items import Items, as_items
from explorer.datasets.study_items import items_from_uploads, make_digit_items, make_shape_items
from explorer.encoders.encoding import encode
from explorer.models.base import Job
from explorer.models.choices import optional_encoder_selector
from explorer.models.item_files import images_line, table_lines
from explorer.models.project_model import Fact, ProjectModel
from explorer.models.project_state import whole

_SOURCES = {
    "shapes": "Generated shapes",
    "digits": "Handwritten digits (UCI; Alpaydin and Kaynak)",
    "upload": "Uploaded items",
}
_digits, _shapes = lru_cache(4)(make_digit_items), lru_cache(4)(make_shape_items)


_PASSED_ON = (
    "cards",
    "show_both",
    "consent",
    "instructions",
    "practice",
    "checks",
    "quota",
    "total",
    "reward",
    "minutes",
    "categories",
    "own_piles",
    "background",
)
_OF_PLATFORM = ("id_parameter", "return_url", "completion_code")
_QUESTIONS = {
    ODD: "Which one is the odd one out?",
    SORT: "Sort these into piles that belong together, and name each pile.",
}
_CLOSED_QUESTION = "Put each card in the category where it belongs."
_HYBRID_QUESTION = f"{_CLOSED_QUESTION} If none fits, make a pile of your own."


def _count(label: str, most: int, doc: str) -> Any:
    return param.Integer(0, bounds=(0, most), softbounds=(0, min(most, 200)), label=label, doc=doc)


class CollectModel(ProjectModel):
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
    k = param.Integer(
        0, bounds=(0, 100), label="Clusters, K (0: estimate)", doc="At most this many are found."
    )
    ask = param.Selector(
        objects={
            "Both": "both",
            "Pairs": "pairs",
            "Triangles": "triangles",
            "Odd one out": ODD,
            "A sort": SORT,
        },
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
    cards = _count(
        "Cards a person", MOST_CARDS, "From 4 to 60. With 0, all items, or 60. Subsets are balanced."
    )
    categories = param.String(
        "",
        label="Categories, one a line (optional)",
        doc="Piles that everybody is given. Without any, the sort is open: people make and name all piles.",
    )
    own_piles = param.Boolean(
        True, label="People may add piles", doc="Beside your categories. Off, the sort is closed."
    )
    background = param.String(
        "",
        label="Questions first, one a line (optional)",
        doc="Put a | before each choice: Do you cook? | Often | Rarely. Without choices, people type a short reply.",
    )
    show_both = param.Boolean(False, label="Captions", doc="Show an item's text under its picture.")
    consent = param.String(
        "", label="Consent (optional)", doc="People must agree to this before they see an item."
    )
    instructions = param.String("", label="Instructions (optional)", doc="Shown before the first question.")
    practice = _count(
        "Practice questions", 20, "With feedback, by your truth or else by showing one item twice."
    )
    checks = _count(
        "Attention checks", 20, "Each tells the person what to answer. In a sort, a card says where it goes."
    )
    quota = _count(
        "Questions a person", 5_000, "Apart from practice, checks and skips. With 0 there is no end."
    )
    people = _count(
        "Stop after people",
        MAX_PARTICIPANTS,
        "Nobody new is taken once so many have finished or, without a number of questions, joined. 0: no limit.",
    )
    total = _count("Or after answers", MAX_STUDY_QUESTIONS, "Those who have begun may finish. 0: no limit.")
    target = param.Number(
        0,
        bounds=(0, 50),
        step=1,
        label="Or at % misplaced",
        doc="By the method's own estimate, which can be off. 0: never.",
    )
    platform = param.Selector(
        objects={
            "Nowhere: anonymous": "none",
            "Prolific": "prolific",
            "SONA": "sona",
            "Another platform": "other",
        },
        label="People come from",
        doc="With a platform, each person's id there is stored with her answers, and she gets a completion code.",
    )
    id_parameter = param.String("", label="Id's name in the link", doc="Such as participantId.")
    return_url = param.String(
        "",
        label="Return address",
        doc="{code} and {id} are filled in. For SONA, its client-side completion URL, with {id} in place of XXXX.",
    )
    completion_code = param.String("", label="Completion code", doc="Leave it empty to have one made up.")
    reward = param.Number(
        0, bounds=(0, 1000), step=0.1, label="Reward, $", doc="For the listing and the hourly pay."
    )
    minutes = param.Number(0, bounds=(0, 600), step=1, label="Minutes", doc="What people are told to expect.")
    study = param.String("", doc="The id of the stored study to read.")

    items, images, truth = Fact(), Fact(), Fact()

    page = "collect"
    reads = ("items", "images", "truth")

    def suggested(self) -> dict[str, Any]:
        project = self.project
        came_with_study = project.study is not None and self.page not in project.pages
        return {
            "source": "shapes" if came_with_study or not (self.items is not None or self.images) else "upload"
        }

    def inputs(self) -> dict[str, Any]:
        of_items = ("source", "n", "kinds", "difficulty", "seed", "study")
        return {name: getattr(self, name) for name in of_items} | self.facts(*self.reads)

    def load_images(self, images: Mapping[str, bytes], new: Mapping[str, bytes]) -> None:
        """`images` are the project's with the `new` ones. Pictures of none of its items begin a new project."""
        known = Items(list(self.project.item_ids)) if self.items is None else as_items(self.items)
        if self._is_shared() and not Items(known.ids, paths=known.paths).with_pictures(new).has_pictures:
            assumed = [note for note in getattr(new, "notes", ()) if isinstance(note, EncodingNote)]
            if assumed and not getattr(new, "encoding", None):  # garbled names match no item either
                raise InputError(
                    "None of these pictures is named like an item. Choose the encoding of their names."
                )
            self.begin_project(whole(images=new))
        else:
            self.images = images

    def ignored(self) -> set[str]:
        unused = {
            "shapes": {"k"},
            "digits": {"k", "difficulty"},
            "upload": {"n", "kinds", "difficulty", "seed"},
        }
        of_kind = {"quota", "practice", "adaptive"} if self.ask == SORT else {"cards", "categories"}
        if self.ask != SORT or not self.categories.strip():
            of_kind.add("own_piles")
        of_platform = {
            "none": {*_OF_PLATFORM, "reward", "minutes"},
            "prolific": {"id_parameter", "return_url"},
            "sona": {"id_parameter", "completion_code", "reward"},
        }
        return unused[self.source] | of_kind | of_platform.get(self.platform, set())

    def shareable(self) -> dict[str, Any]:
        if self.study:
            return {"study": self.study}
        private = {"consent", "instructions", "background", "completion_code"}
        if self.platform == "sona":  # whoever has its address can give herself credit
            private.add("return_url")
        return {name: value for name, value in super().shareable().items() if name not in private}

    @param.depends("ask", "categories", "own_piles", watch=True)
    def _word_the_question(self) -> None:
        if self.question in (Setup.question, *_QUESTIONS.values(), _CLOSED_QUESTION, _HYBRID_QUESTION):
            if self.ask == SORT and self.categories.strip():
                self.question = _HYBRID_QUESTION if self.own_piles else _CLOSED_QUESTION
            else:
                self.question = _QUESTIONS.get(self.ask, Setup.question)

    def file_lines(self) -> list[str]:
        if self.study or self.source != "upload":
            return []
        lines = ['model.source = "upload"', *table_lines({"items": self.items, "truth": self.truth})]
        if self.images:
            lines.append(images_line(self.images, side=PARTICIPANT_PICTURE_SIDE))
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
        settings = {
            name: getattr(self, name) for name in (*_PASSED_ON, *_OF_PLATFORM) if name not in self.ignored()
        }
        settings = {
            name: value.strip() if isinstance(value, str) else value for name, value in settings.items()
        }
        if self.platform == "prolific":
            settings |= {"id_parameter": PROLIFIC_ID, "return_url": PROLIFIC_RETURN}
        if self.platform == "sona":
            settings["id_parameter"] = SONA_ID
        elif self.platform != "none":
            settings["completion_code"] = settings["completion_code"] or secrets.token_hex(4).upper()
        basics = (
            self.title,
            self.question,
            self.ask,
            self.adaptive and self.ask != SORT,
            k,
            _SOURCES[self.source],
        )
        setup = Setup(*basics, self.seed, encoder, places=self.people, target=self.target / 100, **settings)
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
