"""Where a pretrained model lies: in a folder of the user's, or in the Hugging Face hub's local cache."""

import hashlib
import io
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tqdm import tqdm

from explorer.core import Cancelled, InputError, Progress
from explorer.encoders.pretrained import Pretrained

NEEDS_THE_EXTRA = (
    'Pretrained models are not installed. In the project\'s folder, run: pip install -e ".[encoders]". '
    "On Linux without a graphics card, first run: pip install torch --index-url "
    "https://download.pytorch.org/whl/cpu (it saves several GB)."
)
_LIBRARIES = ("torch", "transformers", "sentence_transformers", "semantic_text_splitter")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_COMMIT = re.compile(r"([0-9a-f]{40})?")
# Settings, vocabularies and weights. Neither code nor pickles are fetched.
_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors", "*/model.safetensors"]


def is_installed() -> bool:
    return all(find_spec(library) for library in _LIBRARIES)


def on_disk(name: str, revision: str = "") -> Pretrained | None:
    """A hub model that has been downloaded whole. This asks no server."""
    if not is_installed() or not _COMMIT.fullmatch(revision):
        return None
    from huggingface_hub import get_cached_repo_tree, snapshot_download
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    try:
        folder = Path(
            snapshot_download(name, revision=revision or None, allow_patterns=_FILES, local_files_only=True)
        )
    except (OSError, ValueError):
        return None
    try:
        get_cached_repo_tree(name, revision=folder.name)
    except CachedRepoTreeNotFoundError:
        # Without its list of files, the library passes any part of a model. `transformers` fetches the weights
        # without the settings that say how to use them.
        has_settings = (folder / "modules.json").is_file() or (folder / "preprocessor_config.json").is_file()
        if not (has_settings and any(folder.glob("*.safetensors"))):
            return None
    return Pretrained(name, folder, folder.name)


def find_model(name: str, progress: Progress, revision: str = "") -> Pretrained:
    """The model in the folder `name`, or else the hub's, which is downloaded once. By default, any revision."""
    if not is_installed():
        raise InputError(NEEDS_THE_EXTRA)
    if (folder := Path(name).expanduser()).is_dir():
        if not any((folder / file).is_file() for file in ("config.json", "modules.json")):
            raise InputError(f"The folder {name} holds no model: it has no config.json.")
        model = Pretrained(name, folder.resolve(), _digest(folder))
        if revision not in ("", model.revision):
            raise InputError(
                f"The model in {name} has changed since it made these vectors. Encode them again."
            )
        return model
    if not _HUB_NAME.fullmatch(name):
        raise InputError(
            f"The encoder {name!r} is not auto, tfidf, a folder, or a model's name such as facebook/dinov2-small."
        )
    if not _COMMIT.fullmatch(revision):
        raise InputError(f"These vectors were made by a model in the folder {name}, which is not here.")
    return on_disk(name, revision) or _download(name, revision, progress)


def _digest(folder: Path) -> str:
    """A folder's revision. It changes with more training, and not when the folder is copied."""
    from huggingface_hub.utils import filter_repo_objects

    paths = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    digest = hashlib.sha256()
    for path in filter_repo_objects(paths, allow_patterns=_FILES, ignore_patterns=[".*", "checkpoint-*"]):
        with (folder / path).open("rb") as file:
            digest.update(path.encode(errors="replace") + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


class _Unseen(tqdm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})


def _download(name: str, revision: str, progress: Progress) -> Pretrained:
    from huggingface_hub import hf_hub_download, snapshot_download

    class Bar(_Unseen):
        def update(self, n: float | None = 1) -> None:
            super().update(n)
            progress(min((done + self.n) / total, 1), f"Downloading {name} ({max(total / 1e6, 1):,.0f} MB)")

    progress(0, f"Looking up {name}")
    try:
        files = snapshot_download(
            name, revision=revision or None, allow_patterns=_FILES, dry_run=True, tqdm_class=_Unseen
        )
        done, total = 0, sum(file.file_size or 0 for file in files if file.will_download)
        for file in files:
            hf_hub_download(name, file.filename, revision=revision or None, tqdm_class=Bar)
            done += (file.file_size or 0) if file.will_download else 0
    except Cancelled:
        raise
    except Exception as error:  # the hub's client lets through the errors of its HTTP library
        raise InputError(
            f"Could not download {name} from huggingface.co ({type(error).__name__}). Check the name, the network "
            "and the free disk space, or copy the model to this computer and name its folder."
        ) from error
    if (model := on_disk(name, revision)) is None:
        raise InputError(f"{name} has no model with weights in the safetensors format. Choose another.")
    return model
