"""What a language model adds as the judge. It runs the very cells of notebook 7, against your server.

    llama-server -m SmolLM2-135M-Instruct.gguf --host 127.0.0.1 --port 8080 &
    python -m benchmarks.language_model http://127.0.0.1:8080/v1 SmolLM2-135M-Instruct

It needs the extra `benchmarks`, and the real data in EXPLORER_TEST_DATA.
"""

import argparse
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd

import explorer as ex
from benchmarks.crowd.report import show
from benchmarks.crowd.sets import data

NOTEBOOK = Path(__file__).parents[1] / "notebooks" / "7-a-language-model-as-the-judge.ipynb"


def ten_intents():
    table, vectors = pd.read_csv(data("texts/banking77.csv")), np.load(data("texts/banking77-minilm.npy"))
    kept = table["label"].isin(np.random.default_rng(0).permutation(table["label"].unique())[:10])
    table = table[kept].rename(index=str)
    return table, ex.Features(vectors[kept], tuple(table.index), texts=tuple(table["text"]))


def main(server, model, budget):
    table, features = ten_intents()
    truth, cells = table["label"], {"SERVER": server, "MODEL": model, "KEY": "no key", "texts": table["text"]}
    for cell in nbformat.read(NOTEBOOK, 4).cells:
        if "model" in cell.metadata.get("tags", ()):
            exec(cell.source, cells)
    found = ex.ask(features, cells["judge"], budget, resume=False, worker=f"model-labelled by {model}")
    results = {
        "no judge": ex.discover(features),
        model: found,
        "the truth (an oracle)": ex.ask(features, lambda a, b: truth[a] == truth[b], budget, resume=False),
    }
    rows = {name: {"K": each.k, "ARI": each.score(truth).ari} for name, each in results.items()}
    show(f"Ten intents of Banking77, {budget} questions", pd.DataFrame(rows).T)
    said = found.answers.to_frame()
    is_same = truth[said["item_a"]].to_numpy() == truth[said["item_b"]].to_numpy()
    show("Its answers", pd.crosstab(pd.Series(is_same, name="one intent"), said["answer"]))
    print(*found.notes, sep="\n")
    by_words = results["no judge"]
    for words, name in zip(by_words.names.values(), cells["named"](by_words).names.values(), strict=True):
        print(f"{words}: {name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server")
    parser.add_argument("model")
    parser.add_argument("--budget", type=int, default=150)
    main(**vars(parser.parse_args()))
