"""Time the readers against bare pandas and Pillow on the same file: `python benchmarks/reading.py`."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from explorer.files import read_answers
from explorer.files.images import read_images
from explorer.files.reading import read_table


def best_seconds(read: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        read()
        return time.process_time() - start

    return min(once(), once())


def compare(
    title: str, ours: Callable[[Path], object], path: Path, bare: Callable[[Path], object] = pd.read_csv
) -> None:
    own, peer = best_seconds(partial(ours, path)), best_seconds(partial(bare, path))
    print(f"{title}: {own:.2f} s, bare {peer:.2f} s, ratio {own / peer:.1f}")


def read_numbers(path: Path) -> np.ndarray:
    table = read_table(path, {"item": []}, others_are_numbers=True)
    return np.column_stack([table.numbers(column) for column in table.other_columns([0])])


def shrink_photo(path: Path) -> None:
    with Image.open(path) as image:
        image.thumbnail((512, 512))


def main(path: Path) -> None:
    rng, size = np.random.default_rng(0), 1_000_000
    ids = np.array([f"img{number}" for number in range(10_000)])
    answers = {
        "item_a": rng.choice(ids, size),
        "item_b": rng.choice(ids, size),
        "answer": rng.integers(2, size=size),
        "worker": rng.choice([f"w{number}" for number in range(500)], size),
        "seconds": rng.lognormal(1.5, 0.5, size).round(3),
    }
    pd.DataFrame(answers).to_csv(path, index=False)
    compare("1,000,000 answers", read_answers, path)
    rows = [",".join(map(str, row)) for row in rng.normal(size=(500, 384)).round(5)]
    header = ",".join(["item", *(f"f{number}" for number in range(384))])
    path.write_text("\n".join([header, *(f"i{number},{rows[number % 500]}" for number in range(50_000))]))
    compare("50,000 × 384 numbers", read_numbers, path)
    blotches = Image.fromarray(rng.integers(256, size=(768, 1020, 3), dtype=np.uint8))
    blotches.resize((8160, 6144)).save(path, "JPEG")
    compare("A 50-megapixel JPEG to 512 pixels", partial(read_images, side=512), path, shrink_photo)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "table.csv")
