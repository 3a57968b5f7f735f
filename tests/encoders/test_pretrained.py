"""The real models, by name from the hub."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from explorer.core import Cancelled, InputError, no_progress
from explorer.data import Items
from explorer.data.pictures import picture_bytes as png
from explorer.encoders import encode, hub, pretrained
from explorer.encoders import texts as text_model
from explorer.encoders.table import KNOWN_MODELS, MULTILINGUAL, PHOTOS, QUICK_ENGLISH
from explorer.files import read_features, read_truth, write_features
from explorer.perception import perceive
from tests.browser.harness import free_port
from tests.encoders.material import TICKETS, write_photos

pytestmark = pytest.mark.encoders
MINI = QUICK_ENGLISH.name
WORDS = {"late": "my parcel has not arrived", "locked": "unable to sign in", "money": "wrong billing"}


def items_of(texts):
    return Items([f"t{n}" for n in range(len(texts))], list(texts))


def groups_by_text(found):
    return dict(found.to_frame(text=True)[["text", "group"]].to_numpy())


@pytest.mark.parametrize("encoder", ["auto", "all-minilm-l6-v2"])
def test_words_alone_find_texts_with_no_word_in_common(encoder):
    features = encode(items_of(TICKETS), encoder)
    found = perceive(features, pd.DataFrame({"group": list(WORDS), "words": list(WORDS.values())}))
    assert groups_by_text(found) == TICKETS


def test_an_example_text_need_not_be_among_the_items_and_silly_names_do_no_harm():
    features = encode(items_of(TICKETS), MINI)
    examples = pd.DataFrame({"group": ["a", "b", "c"], "text": list(WORDS.values())})
    letters = dict(zip(WORDS, "abc", strict=True))
    assert groups_by_text(perceive(features, examples)) == {t: letters[g] for t, g in TICKETS.items()}
    swapped = dict(zip(WORDS, ["password", "refund", "delivery"], strict=True))
    seeds = pd.DataFrame({"group": [swapped[g] for g in TICKETS.values()], "item": features.items})
    found = perceive(features, seeds.groupby("group").head(2))
    assert groups_by_text(found) == {text: swapped[group] for text, group in TICKETS.items()}


def test_other_languages_get_the_multilingual_model():
    texts = [
        "Mein Paket ist immer noch nicht angekommen",
        "Wo bleibt meine Lieferung?",
        "Ich habe mein Passwort vergessen",
        "Die Anmeldung funktioniert nicht mehr",
    ]
    features = encode(items_of(texts))
    found = perceive(
        features, pd.DataFrame({"group": ["a", "b"], "words": ["late delivery", "login problem"]})
    )
    assert features.encoder == MULTILINGUAL.name and found.members[:, 0].tolist() == [
        True,
        True,
        False,
        False,
    ]


def test_vectors_are_the_librarys_and_only_new_texts_cost(monkeypatch):
    from sentence_transformers import SentenceTransformer

    texts, batches, vectors = list(TICKETS), [], pretrained.Pretrained._vectors
    monkeypatch.setattr(
        pretrained.Pretrained, "_vectors", lambda m, new: batches.append(new) or vectors(m, new)
    )
    encode(items_of(texts[:-2]), MINI)
    features = encode(items_of(texts[::-1]), MINI)
    assert len(batches) == 2 and set(batches[1]) == set(texts[-2:])
    expected = SentenceTransformer(str(hub.on_disk(MINI).folder)).encode(texts[::-1])
    np.testing.assert_allclose(features.matrix, expected, atol=1e-5)


def test_a_cancelled_run_keeps_its_work_and_an_unusable_cache_costs_only_time(monkeypatch, tmp_path):
    items, steps = items_of([f"text number {n}" for n in range(70)]), []

    def cancel(share, message):
        if "64 of 70" in message:
            raise Cancelled

    with pytest.raises(Cancelled):
        encode(items, MINI, cancel)
    kept = encode(items, MINI, lambda share, message: steps.append(message))
    assert len(steps) == 1
    (tmp_path / "file").touch()
    monkeypatch.setenv("EXPLORER_CACHE_DIR", str(tmp_path / "file"))
    np.testing.assert_allclose(encode(items, MINI).matrix, kept.matrix, atol=1e-5)


def test_saved_features_keep_their_texts_and_still_understand_words(tmp_path):
    features = encode(items_of(TICKETS), MINI)
    write_features(features, tmp_path / "f.npz")
    again = read_features(tmp_path / "f.npz")
    assert (again.items, again.texts, again.encoder) == (features.items, features.texts, MINI)
    np.testing.assert_array_equal(again.vectors_of(["late"]), features.vectors_of(["late"]))
    assert again.revision == features.revision == hub.on_disk(MINI).folder.name
    write_features(replace(features, revision="0" * 40), tmp_path / "other.npz")
    assert not read_features(tmp_path / "other.npz").reads_words
    with pytest.raises(InputError, match="made by"):
        read_features(tmp_path / "f.npz", encoder="dinov2-small")


@pytest.mark.parametrize("place", ["modules.json", "config.json"])
def test_a_folder_works_but_its_own_code_is_never_run(tmp_path, place):
    folder = shutil.copytree(hub.find_model(MINI, no_progress).folder, tmp_path / "model")
    assert encode(items_of(TICKETS), str(folder)).matrix.shape == (len(TICKETS), 384)
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Own: ...")
    settings = json.loads((folder / place).read_text())
    if place == "modules.json":
        settings[0]["type"] = "own.Own"
    else:
        settings |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Own", "AutoModel": "own.Own"}}
    (folder / place).write_text(json.dumps(settings))
    with pytest.raises(InputError, match="never run"):
        encode(items_of(TICKETS), str(folder))
    assert not (tmp_path / "ran").exists()


def test_a_folder_a_zip_and_a_table_of_photos_give_the_same_groups(tmp_path):
    names = write_photos(tmp_path / "photos")
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        for name in names:
            archive.write(tmp_path / "photos" / name, name)
    pd.DataFrame({"item": names, "image": [f"photos/{name}" for name in names]}).to_csv(tmp_path / "t.csv")
    seeds = pd.DataFrame({"group": ["china", "flower"], "item": ["china/0", "flower/0.jpg"], "words": "red"})
    for source in ("photos", "photos.zip", "t.csv"):
        found = perceive(read_features(tmp_path / source, encoder="auto"), seeds)
        assert found.to_frame()[["group", "item"]].to_numpy().tolist() == [
            [n.split("/")[0], n] for n in names
        ]
        assert any("Words cannot be compared" in note for note in found.notes)
    with pytest.raises(InputError, match="reads texts"):
        read_features(tmp_path / "photos", encoder=MINI)


def test_a_folder_gives_its_prompt_and_its_revision_but_no_pickle(tmp_path):
    from sentence_transformers import SentenceTransformer

    folder = shutil.copytree(hub.find_model(MINI, no_progress).folder, tmp_path / "model")
    write_features(encode(items_of(TICKETS), str(folder)), tmp_path / "f.npz")
    prompts = {"query": "search for: ", "Clustering": "the topic of: "}
    (folder / "config_sentence_transformers.json").write_text(json.dumps({"prompts": prompts}))
    expected = SentenceTransformer(str(folder)).encode(list(TICKETS), prompt_name="Clustering")
    np.testing.assert_allclose(encode(items_of(TICKETS), str(folder)).matrix, expected, atol=1e-5)
    with pytest.raises(InputError, match="has changed"):
        read_features(tmp_path / "f.npz", encoder=str(folder))
    (folder / "1_Pooling/pytorch_model.bin").touch()
    (folder / "new.txt").touch()
    with pytest.raises(InputError, match="safetensors"):
        encode(items_of(TICKETS), str(folder))


@pytest.mark.parametrize("name", [MINI, PHOTOS.name])
def test_pickled_weights_are_not_read(tmp_path, name):
    import torch
    from safetensors.torch import load_file

    source = hub.find_model(name, no_progress).folder
    folder = shutil.copytree(source, tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save(load_file(source / "model.safetensors"), folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="safetensors"):
        encode(Items("ab", ["one", "two"], [png(Image.new("RGB", (9, 9)))] * 2), str(folder))


def test_the_end_of_a_long_text_counts_up_to_the_limit(monkeypatch):
    preamble = (
        "This message was sent through our contact form, and several members of staff may read it. " * 16
    )
    items = items_of([preamble + ticket for ticket in TICKETS])
    features = encode(items, MINI)
    seeds = pd.DataFrame({"group": list(TICKETS.values()), "item": items.ids}).groupby("group").head(2)
    assert list(groups_by_text(perceive(features, seeds)).values()) == list(TICKETS.values())
    assert len(features.notes) == 1
    monkeypatch.setattr(text_model, "MOST_CHARACTERS", 2_000)
    cut = encode(items_of([2 * preamble + "one end", 2 * preamble + "another", ""]), MINI)
    assert "first 2,000 characters were read of 2 texts: 't0', 't1'" in cut.notes[-1]
    np.testing.assert_allclose(cut.matrix[0], cut.matrix[1], atol=1e-6)


@pytest.mark.parametrize("text", ["A word. " * 400, "鳥が飛ぶ" * 200, "a-b" * 300])
def test_the_pieces_fit_the_model_and_hold_the_whole_text(text):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(hub.find_model(MINI, no_progress).folder))
    pieces = text_model._pieces(model, "a prompt: ", text)
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")
    assert max(len(model.tokenizer.encode("a prompt: " + piece)) for piece in pieces) <= model.max_seq_length


@pytest.mark.parametrize("size", [(320, 180), (180, 320), (224, 224)])
def test_the_edges_of_a_picture_count(size):
    plain, framed = Image.new("RGB", size, "grey"), Image.new("RGB", size, "red")
    framed.paste(plain.crop((0, 0, size[0] - 16, size[1] - 16)), (8, 8))
    vectors = encode(Items("ab", pictures=[png(plain), png(framed)])).matrix
    assert vectors[0] @ vectors[1] < 0.95


def test_a_clear_ground_is_white():
    pictures = [png(Image.new("RGBA", (40, 40), colour)) for colour in ((0, 0, 0, 0), "white", "black")]
    vectors = encode(Items("abc", pictures=pictures)).matrix
    assert vectors[0] @ vectors[1] > 0.9999 > vectors[0] @ vectors[2]


def test_without_a_network_there_is_one_message(tmp_path):
    (tmp_path / "t.csv").write_text("item,text\na,one thing\nb,another thing\n")
    (tmp_path / "s.csv").write_text("group,item\nx,a\ny,b\n")
    offline = {
        "HF_HOME": str(tmp_path),
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
        "NO_PROXY": "127.0.0.1",
    }
    command = [
        sys.executable,
        "-m",
        "explorer",
        "perceive",
        tmp_path / "t.csv",
        tmp_path / "s.csv",
        "--encoder",
        "auto",
    ]
    done = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(done.stderr.strip().splitlines())) == (2, "", 1)
    assert "name its folder" in done.stderr


def test_a_download_reports_its_stated_size_and_can_be_cancelled(monkeypatch, tmp_path):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    messages = []

    def cancel(share, message):
        messages.append(message)
        if share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        hub.find_model(MINI, cancel)
    assert hub.on_disk(MINI) is None and f"({KNOWN_MODELS[MINI].megabytes} MB)" in messages[-1]
    assert hub.find_model(MINI, no_progress) == hub.on_disk(MINI)


@pytest.mark.parametrize(
    ("name", "lacking"), [(MINI, "modules.json"), (PHOTOS.name, "preprocessor_config.json")]
)
def test_what_transformers_cached_is_completed_and_then_needs_no_network(
    monkeypatch, tmp_path, name, lacking
):
    from huggingface_hub import constants

    whole = hub.find_model(name, no_progress)
    repository = tmp_path / whole.folder.parents[1].name
    shutil.copytree(whole.folder.parents[1] / "refs", repository / "refs")
    (part := repository / "snapshots" / whole.revision).mkdir(parents=True)
    for file in ("config.json", "model.safetensors"):
        shutil.copy(whole.folder / file, part)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    assert hub.on_disk(name) is None
    assert (hub.find_model(name, no_progress).folder / lacking).is_file()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert hub.find_model(name, no_progress, whole.revision).reads == whole.reads


def test_real_dogs(real_data, tmp_path):
    truth = read_truth(real_data / "crowd/dogs3-radio-pairs/truth.csv").iloc[::6]
    for item in truth.index:
        shutil.copy(real_data / f"images/dogs3/{item}.jpg", tmp_path)
    groups = truth.rename("group").reset_index()
    found = perceive(read_features(tmp_path, encoder="auto"), groups.groupby("group").head(2))
    assert found.score(groups)["f"][0] > 0.9
