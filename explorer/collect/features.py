"""The features of a live study's items, if it was set up to look at them."""

from functools import lru_cache

from explorer.collect.records import LiveStudy
from explorer.collect.store import Store
from explorer.data import Features
from explorer.encoders.encoding import encode


def study_features(store: Store, study: LiveStudy) -> Features | None:
    return _encoded(store, study.id, study.setup.encoder) if study.setup.encoder else None


@lru_cache(maxsize=8)
def _encoded(store: Store, study: str, encoder: str) -> Features:
    return encode(store.items(study), encoder)
