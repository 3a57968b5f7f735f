"""Pictures of items, from image files or zips of them."""

import io
import os
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from explorer.core import MAX_FILE_BYTES, InputError, check_whole, counted
from explorer.data.cells import listed
from explorer.data.items import Items
from explorer.data.pictures import PICTURE_SIDE, THUMBNAIL_SIDE, is_picture_name, picture_bytes
from explorer.files.archive import is_hidden, member_names, members, open_zip, unpacked
from explorer.files.sources import Upload, read_bytes

MAX_IMAGES, MAX_PIXELS = 20_000, 70_000_000
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")
_UNREADABLE = "not readable as JPEG, PNG, GIF, WebP, AVIF, BMP or TIFF"
_TOO_LARGE = f"over {MAX_PIXELS // 10**6} megapixels"
_MOST_BYTES_TO_ENCODE = 1024**3
File = Upload | str | os.PathLike


class Images(dict[str, bytes]):
    """JPEG or PNG pictures by name. `notes` says which files were left out."""

    notes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    """The names of the uploads, if a page made these."""
    encoding: str | None = None
    """That of the names in a zip, if one was chosen."""


def with_more(earlier: Mapping[str, bytes], new: Images, upload: str) -> Images:
    """Another zip's pictures with the same names are kept beside the first. Any others replace theirs."""
    clashes, notes = [name for name in new if earlier.get(name, new[name]) != new[name]], list(new.notes)
    folder = ""
    if clashes and upload.lower().endswith(".zip") and upload not in getattr(earlier, "files", ()):
        folder = f"{upload[:-4]}/"
        notes.append(
            f"Names such as {clashes[0]!r} were taken, so those of {upload} now begin with {folder}."
        )
    elif clashes:
        notes.append(
            f"Replaced {counted(len(clashes), 'earlier picture')} of the same name: {listed(clashes)}."
        )
    images = Images({**earlier} | {folder + name: picture for name, picture in new.items()})
    images.notes, images.encoding = tuple(notes), new.encoding or getattr(earlier, "encoding", None)
    return images


def without(images: Mapping[str, bytes], upload: Images) -> Images:
    """The pictures that did not come from this upload, which is being read again."""
    folders = ["", *(f"{file[:-4]}/" for file in upload.files)]
    own = {folder + name: picture for folder in folders for name, picture in upload.items()}
    rest = Images({name: picture for name, picture in images.items() if own.get(name) != picture})
    rest.files = tuple(file for file in getattr(images, "files", ()) if file not in upload.files)
    return rest


def read_images(uploads: File | Iterable[File], side: int = 128, *, encoding: str | None = None) -> Images:
    """Read pictures, shrunk and encoded afresh, so that nothing but the picture is kept.

    Parameters
    ----------
    uploads : path, Upload, or several of them
        JPEG, PNG, GIF, WebP, AVIF, BMP or TIFF files, or zips or folders of them.
    side : int
        The most pixels on either side. A smaller picture is not enlarged.
    encoding : str, optional
        That of the Windows on which a zip was made, such as "cp1251", if the names in it are not Unicode.

    Returns
    -------
    dict of str to bytes
        A JPEG or PNG file by each file's name, or by its path in the zip where names repeat.
        Its attribute `notes` says which files were left out.
    """
    check_whole("The side of a picture", side, 1, 10_000)
    by_path = _by_path(uploads, side, MAX_FILE_BYTES, encoding)
    uses = Counter(map(_name, by_path))
    images = Images({_name(path) if uses[_name(path)] == 1 else path: t for path, t in by_path.items()})
    images.notes, images.encoding = by_path.notes, encoding
    return images


def read_pictures(sources: File | Iterable[File], encoding: str | None = None) -> Items:
    """An item for each picture in these folders, zips and files. Its id is its path inside the folder or zip."""
    return Items.from_pictures(_by_path(sources, PICTURE_SIDE, _MOST_BYTES_TO_ENCODE, encoding))


def holds_pictures(name: str, content: bytes) -> bool:
    """Whether the file is a picture, or a zip of mostly pictures."""
    names = member_names(content) or [name]
    is_other_kind = "[Content_Types].xml" in names or "project.json" in names
    return not is_other_kind and sum(map(is_picture_name, names)) > len(names) / 2


def _by_path(uploads: File | Iterable[File], side: int, most_bytes: int, encoding: str | None) -> Images:
    kept_bytes, notes = 0, list[str]()
    thumbnails = Images()
    left_out: dict[str, list[str]] = {}
    files = [uploads] if isinstance(uploads, Upload | str | os.PathLike) else uploads
    for path, content in files_in(files, encoding, notes):
        path = unicodedata.normalize("NFC", path)
        try:
            thumbnail = _thumbnail(content, side)
        except InputError as reason:
            left_out.setdefault(str(reason), []).append(path)
            continue
        if thumbnails.setdefault(path, thumbnail) != thumbnail:
            raise InputError(f"Two different images are called {path}. Rename one of them.")
        if (kept_bytes := kept_bytes + len(thumbnail)) > most_bytes:
            raise InputError(
                f"At {side} pixels the images take over {most_bytes // 1024**2:,} MB. Use fewer."
            )
    thumbnails.notes = tuple(notes) + tuple(
        f"Left out {counted(len(paths), 'file')} {reason}: {listed(paths)}."
        for reason, paths in left_out.items()
    )
    if not thumbnails:
        raise InputError(" ".join(["There is no image to read.", *thumbnails.notes]))
    return thumbnails


def _name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def files_in(uploads: Iterable[File], encoding: str | None, notes: list[str]) -> Iterator[tuple[str, bytes]]:
    """The path and content of each file in these folders, zips and files. Adds to `notes` as `open_zip` does."""
    size = count = 0

    def admit(name: str, sizes: list[int]) -> None:
        nonlocal size, count
        size, count = size + sum(sizes), count + len(sizes)
        if size > MAX_FILE_BYTES or count > MAX_IMAGES:
            raise InputError(
                f"With {name} the images pass the limit of {MAX_IMAGES:,} files or "
                f"{MAX_FILE_BYTES // 1024**2} MB once unzipped. Use fewer or smaller ones."
            )

    for upload in uploads:
        if is_folder(upload):
            folder = Path(upload).expanduser()  # type: ignore[arg-type]
            paths = sorted(
                file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()
            )
            paths = [path for path in paths if not is_hidden(path)]
            admit(str(upload), [0] * len(paths))  # they are read one at a time
            yield from ((path, picture_file(folder / path)) for path in paths)
            continue
        name, content = read_bytes(upload)
        if not content.startswith(b"PK"):
            admit(name, [len(content)])
            yield _name(name), content
            continue
        with open_zip(name, content, encoding, notes) as archive:
            admit(name, [member.file_size for member in members(archive)])
            yield from ((member.filename, unpacked(archive, member)) for member in members(archive))


def is_folder(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and os.path.isdir(os.path.expanduser(source))  # noqa: PTH111, PTH112


def picture_file(path: Path) -> bytes:
    """Nothing for a file that cannot be a picture, such as a long video; it is then counted as unreadable."""
    try:
        return read_bytes(path)[1]
    except InputError:
        return b""


def _thumbnail(content: bytes, side: int) -> bytes:
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(io.BytesIO(content), formats=_FORMATS) as opened,
        ):
            # A JPEG is decoded at as little as an eighth of its size, which saves most of the time and memory.
            scale = 1.5 * side / max(opened.size)
            opened.draft("RGB", (1 + int(scale * opened.width), 1 + int(scale * opened.height)))
            if opened.width * opened.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(opened, in_place=True)
            image = _shrunk(opened, side)
    except Image.DecompressionBombError as error:
        raise InputError(_TOO_LARGE) from error
    except Exception as error:  # Pillow's decoders raise many kinds.
        raise InputError(_UNREADABLE) from error
    # A large PNG takes ten times the room of a JPEG, and a screenshot's alpha is opaque all over.
    if image.mode == "RGBA" and max(image.size) > THUMBNAIL_SIDE and np.asarray(image)[..., 3].min() == 255:
        image = image.convert("RGB")
    image.info.clear()
    return picture_bytes(image, "PNG" if image.mode == "RGBA" else "JPEG")


def _shrunk(image: Image.Image, side: int) -> Image.Image:
    """In RGB or RGBA."""
    if image.mode.startswith(("I", "F")):
        # One scale for all keeps a dim picture dimmer than a bright one. Converting would clip both to white.
        white = 1.0 if image.mode == "F" else 65535.0
        image = image.convert("F")
        white = max(white, image.getextrema()[1])  # type: ignore[assignment]
        image.thumbnail((side, side))
        levels = np.nan_to_num(np.asarray(image) / white).clip(0, 1)
        return Image.fromarray((255 * levels).round().astype(np.uint8)).convert("RGB")
    mode = "RGBA" if image.has_transparency_data else "RGB"
    image = image if image.mode == mode else image.convert(mode)
    image.thumbnail((side, side))
    return image.copy()  # the file is about to be closed


def picture_at(folder: Path, path: str) -> bytes | None:
    """The picture that a table names, relative to the table's folder."""
    with suppress(InputError):
        return _thumbnail(picture_file(folder / path.replace("\\", "/")), PICTURE_SIDE) if path else None
    return None
