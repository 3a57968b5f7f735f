"""`encode`: from items to features."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from explorer.core import InputError, Progress, counted, from_above, no_progress, progress_between
from explorer.data.cells import listed
from explorer.data.features import Features, Matrix
from explorer.data.items import Items
from explorer.encoders import hub, texts
from explorer.encoders.pretrained import Pretrained
from explorer.encoders.table import AUTO, KNOWN_MODELS, PHOTOS, TEXTS, TFIDF, best_for_texts, full_name

PICTURES_NEED_A_MODEL = (
    f"Pictures need a pretrained model. Add --encoder auto, which downloads {PHOTOS.name} "
    f"({PHOTOS.megabytes} MB) once."
)


def encode(items: Any, encoder: str = AUTO, progress: Progress = no_progress) -> Features:
    """Describe texts or pictures by numbers.

    A long text is read in pieces, and gets the mean of their vectors. A picture is stretched, not cropped. A model
    that has been downloaded needs no network, and is not updated. If its settings hold prompts, all texts get the one
    named "clustering", or else the default one, or else the one for documents.

    Parameters
    ----------
    items : Items, a Series or list of texts, a DataFrame, or a file or folder
        If they have both texts and pictures, the texts are used, unless the model is one for pictures.
    encoder : str
        "tfidf", which counts words; "auto", our choice of pretrained model; a model's name on the Hugging Face
        hub; or a model's folder. A model needs the extra `encoders`, and is downloaded once.
    progress : callable
        Called with the share done and a message.

    Returns
    -------
    Features
        They keep the items' texts and pictures.

    Examples
    --------
    >>> encode(Items(["a", "b"], texts=["a red cat", "a red dog"]), "tfidf")
    <Features: 2 items × 3 features>
    """
    if not isinstance(items, Items):
        items = from_above("inputs:as_content")(items)
        if isinstance(items, Features):
            return features_of(items, encoder, progress)
    name = chosen_name(items, encoder)
    if name == TFIDF:
        if items.has_pictures and not items.has_texts:
            raise InputError(PICTURES_NEED_A_MODEL)
        counts = Features.from_texts(items.texts, items.ids)
        return replace(counts, notes=tuple(items.notes), pictures=tuple(items.pictures))
    model = hub.find_model(name, progress_between(progress, 0, 0.2))
    contents = _contents(model, items)
    notes = [*items.notes, f"Encoded the {model.reads} with {name}."]
    too_long = [
        item for item, text in zip(items.ids, items.texts, strict=False) if len(text) > texts.MOST_CHARACTERS
    ]
    if too_long and model.reads == TEXTS:
        notes.append(
            f"Only the first {texts.MOST_CHARACTERS:,} characters were read of {counted(len(too_long), 'text')}: "
            f"{listed(too_long)}."
        )
    return Features(
        model(contents, progress_between(progress, 0.2, 1)),
        tuple(items.ids),
        texts=tuple(items.texts) if items.has_texts else (),
        notes=tuple(notes),
        pictures=tuple(items.pictures),
        encoder=name,
        encode_texts=model if model.reads == TEXTS else None,
        revision=model.revision,
    )


def features_of(content: Features | Items, encoder: str | None, progress: Progress = no_progress) -> Features:
    """What a file held, as features. Without an `encoder`, nothing is downloaded."""
    if isinstance(content, Items):
        return encode(content, encoder or TFIDF, progress)
    if content.encoder:
        return _with_model(content, encoder, progress)
    note = "The encoder was not used: the features are numbers already."
    return replace(content, notes=(*content.notes, note)) if encoder else content


def encode_like(old: Features, items: Items, progress: Progress = no_progress) -> Matrix:
    """Rows for new items, from the very encoder that described the old ones."""
    if old.terms and items.has_texts:
        return old.vectors_of(items.texts)
    if not old.encoder:
        raise InputError(
            f"The old items are {'texts' if old.terms else 'numbers'}, so the new ones must be too."
        )
    if isinstance(old.encode_texts, Pretrained):
        model = old.encode_texts
    elif old.encoder in KNOWN_MODELS:
        model = hub.find_model(old.encoder, progress_between(progress, 0, 0.2), old.revision)
    else:  # a saved file alone cannot make us download a stranger's model, or open a folder
        raise InputError(f"Encode the new items with {old.encoder} first, as the old ones were.")
    return model(_contents(model, items), progress_between(progress, 0.2, 1))


def _contents(model: Pretrained, items: Items) -> Sequence[Any]:
    if not (items.has_texts if model.reads == TEXTS else items.has_pictures):
        raise InputError(
            f"The model {model.name} reads {model.reads}, and the items have none. Try --encoder auto."
        )
    contents = items.texts if model.reads == TEXTS else items.pictures
    if lacking := [item for item, content in zip(items.ids, contents, strict=True) if content is None]:
        raise InputError(f"There is no picture for {counted(len(lacking), 'item')}: {listed(lacking)}.")
    return contents


def chosen_name(items: Items, encoder: str) -> str:
    name = full_name(str(encoder))
    if name != AUTO:
        return name
    return (best_for_texts(items.texts) if items.has_texts else PHOTOS).name


def _with_model(saved: Features, encoder: str | None, progress: Progress) -> Features:
    """Saved vectors, with the very revision of the model that made them, so that words can be compared with them.

    A file alone cannot make us download a model, or open a folder.
    """
    name, asked = saved.encoder, full_name(str(encoder)) if encoder else None
    if asked not in (None, AUTO, name):
        raise InputError(
            f"These vectors were made by {name}, not {asked}. Encode the texts or pictures again."
        )
    if not saved.texts:
        return saved
    model = hub.on_disk(name, saved.revision) if name in KNOWN_MODELS else None
    if asked == name or (asked and name in KNOWN_MODELS):
        model = hub.find_model(name, progress, saved.revision)
    if model is None:
        note = f"To compare words with these vectors, add --encoder {name}."
        return saved if note in saved.notes else replace(saved, notes=(*saved.notes, note))
    return replace(saved, encode_texts=model) if model.reads == TEXTS else saved
