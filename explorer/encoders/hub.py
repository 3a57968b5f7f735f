"""Where a pretrained model lies: in a folder of the user's, or in the Hugging Face hub's local cache."""

import io
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tqdm import tqdm

from explorer.core import Cancelled, InputError, Progress

NEEDS_THE_EXTRA = (
    'Pretrained models are not installed. In the project\'s folder, run: pip install -e ".[encoders]". '
    "On Linux without a graphics card, first run: pip install torch --index-url "
    "https://download.pytorch.org/whl/cpu (it saves several GB)."
)
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
# Settings, vocabularies and weights. Neither code nor pickles are fetched.
_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors", "*/model.safetensors"]


def is_installed() -> bool:
    return all(find_spec(library) for library in ("torch", "transformers", "sentence_transformers"))


def on_disk(name: str) -> Path | None:
    """The folder of a hub model that has been downloaded. This asks no server."""
    if not is_installed():
        return None
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=True))
    except (OSError, ValueError):
        return None
    return folder if any(folder.glob("*.safetensors")) else None


def model_folder(name: str, progress: Progress) -> Path:
    """The folder that `name` names, or else that of the hub's model, which is downloaded once."""
    if not is_installed():
        raise InputError(NEEDS_THE_EXTRA)
    if (folder := Path(name).expanduser()).is_dir():
        if not any((folder / file).is_file() for file in ("config.json", "modules.json")):
            raise InputError(f"The folder {name} holds no model: it has no config.json.")
        return folder.resolve()
    if not _HUB_NAME.fullmatch(name):
        raise InputError(
            f"The encoder {name!r} is not auto, tfidf, a folder, or a model's name such as facebook/dinov2-small."
        )
    return on_disk(name) or _download(name, progress)


class _Unseen(tqdm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})


def _download(name: str, progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    class Bar(_Unseen):
        def update(self, n: float | None = 1) -> None:
            super().update(n)
            progress(min((done + self.n) / total, 1), f"Downloading {name} ({total / 1e6:,.0f} MB)")

    progress(0, f"Looking up {name}")
    try:
        files = snapshot_download(name, allow_patterns=_FILES, dry_run=True, tqdm_class=_Unseen)
        done, total = 0, sum(file.file_size or 0 for file in files)
        # The weights come last, so that a model that has them is whole.
        for file in sorted(files, key=lambda file: file.filename.startswith("model")):
            hf_hub_download(name, file.filename, tqdm_class=Bar)
            done += file.file_size or 0
    except Cancelled:
        raise
    except Exception as error:  # the hub's client lets through the errors of its HTTP library
        raise InputError(
            f"Could not download {name} from huggingface.co ({type(error).__name__}). Check the name, the network "
            "and the free disk space, or copy the model to this computer and name its folder."
        ) from error
    if (folder := on_disk(name)) is None:
        raise InputError(f"{name} has no weights in the safetensors format. Choose another model.")
    return folder
