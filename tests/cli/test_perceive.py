import io

import numpy as np
import pandas as pd
import pytest

from explorer.datasets import make_digit_users, sample_path
from explorer.files import read_features, read_hints, write_table
from explorer.perception.methods import perceive
from explorer.perception.problem import Settings

FEATURES, TEXTS, SEEDS, LINKS, TRUTH = (
    sample_path(f"perception-{name}.csv") for name in ("features", "texts", "seeds", "constraints", "truth")
)


def table(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


@pytest.mark.parametrize("features", [FEATURES, TEXTS])
@pytest.mark.parametrize(
    ("hints", "groups"), [([SEEDS], {"soup", "dessert", "salad"}), ([LINKS, "--k", 3], {"g1", "g2", "g3"})]
)
def test_the_templates_work_together(run, features, hints, groups):
    status, out, err = run("perceive", features, *hints, "--truth", TRUTH)
    found = table(out)
    assert status == 0 and list(found) == ["user", "group", "item"]
    assert set(found["user"]) == {""} and set(found["group"]) == groups
    ours, everything = (float(line.split("F ")[1][:5]) for line in err.splitlines() if ", F " in line)
    assert ours > 0.8 and everything == 0.5  # three equal groups: recall 1, precision 1/3


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        (["--alone", "--leave-out"], {"pool": False, "leave_out": True}),
        (
            ["--method", "NPE+OKM", "--beta", 3, "--gamma", 2, "--kernel", "linear"],
            {"method": "npe+okm*", "settings": Settings(3, 2, "linear")},
        ),
    ],
)
def test_the_command_gives_the_librarys_numbers(run, flags, options):
    data = make_digit_users("tags", 150, 3)
    write_table(pd.DataFrame(data.features.matrix).assign(item=data.features.items), "f.csv")
    write_table(data.seeds.table, "s.csv")
    write_table(data.truth, "t.csv")
    _, out, err = run("perceive", "f.csv", "s.csv", "--truth", "t.csv", "--count-seeds", "--seed", 4, *flags)
    expected = perceive(data.features, data.seeds, seed=4, **options)
    assert table(out).to_dict("list") == expected.to_frame().to_dict("list")
    assert f"F {expected.score(data.truth, count_seeds=True)['f'].mean():.3f}" in err


def test_without_truth_seeds_are_held_out(run, tmp_path):
    _, out, err = run("perceive", TEXTS, SEEDS, "--out", "groups.csv", "--beta", 1)
    assert not out and "of 6 returned to their group" in err and "--beta has no effect" in err
    expected = perceive(read_features(TEXTS), read_hints(SEEDS)).to_frame()
    assert table((tmp_path / "groups.csv").read_text()).to_dict("list") == expected.to_dict("list")


def test_an_array_with_one_seed_a_group(run, tmp_path):
    np.save("x.npy", [[0, 0], [0, 1], [9, 9], [9, 8]])
    (tmp_path / "s.csv").write_text("group,item\nlow,0\nhigh,3")
    _, out, err = run("perceive", "x.npy", "s.csv", "--method", "seeded-okm")
    assert out == "user,group,item\n,low,0\n,low,1\n,high,2\n,high,3\n" and "No seed could be held out" in err


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([FEATURES, LINKS], "--k"),
        ([FEATURES, "absent.csv"], "no file absent.csv"),
        ([SEEDS, FEATURES], "no column 'group'"),
        ([FEATURES, SEEDS, "--method", "magic"], "must be one of"),
        ([FEATURES, SEEDS, "--method", "lpe+okm", "--beta", "nan"], "nan"),
        ([FEATURES, SEEDS, "--method", "npe+okm", "--kernel", "magic"], "magic"),
        ([FEATURES, SEEDS, "--truth", sample_path("truth.csv")], "bird001"),
        ([FEATURES, sample_path("truth.csv")], "without features"),
    ],
)
def test_bad_input_gives_one_message_and_no_file(run, tmp_path, args, message):
    status, out, err = run("perceive", *args, "--out", "groups.csv")
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
    assert not list(tmp_path.iterdir())


def test_memberships_can_carry_their_chance_and_text(run):
    found = table(run("perceive", TEXTS, SEEDS, "--confidence", "--text").out).set_index("item")
    texts = pd.read_csv(TEXTS).set_index("item")["text"]
    assert found["text"].to_dict() == texts.to_dict()
    assert found["confidence"].astype(float).between(0, 1).all()


def test_questions_are_about_items_that_are_not_seeds(run):
    asked = table(run("perceive", TEXTS, SEEDS, "--ask", 3).out)
    assert asked["item"].nunique() == 3 and not set(asked["item"]) & set(pd.read_csv(SEEDS)["item"])


@pytest.mark.parametrize(
    "seeds",
    ["group,words\ncard,card lost\nfee,fee zzyzx\n", "group,text\ncard,Where is my card?\nfee,A fee zzyzx\n"],
)
def test_groups_without_any_example_item(run, tmp_path, seeds):
    (tmp_path / "texts.csv").write_text("item,text\na,lost my card\nb,new card\nc,a high fee\nd,fee again\n")
    (tmp_path / "seeds.csv").write_text(seeds)
    status, out, _ = run("perceive", "texts.csv", "seeds.csv")
    groups = table(out).set_index("item")["group"].to_dict()
    assert status == 0 and groups == {"a": "card", "b": "card", "c": "fee", "d": "fee"}


def test_the_flags_that_a_question_names_work(run, tmp_path):
    pd.read_csv(TEXTS).assign(stars=4).rename(columns={"text": "my dish"}).to_csv("f.csv", index=False)
    (tmp_path / "a.csv").write_text("item_a,item_b,answer\ntomato soup,miso soup,1\ntomato soup,brownie,0")
    for command in (["perceive", "f.csv", SEEDS], ["crowd", "a.csv", "--features", "f.csv"]):
        status, _, err = run(*command)
        assert status == 2 and "--column 'text=my dish'" in err and "--column numbers=all" in err
        status, _, err = run(*command, "--column", "text=my dish")
        assert status == 0 and "Read the texts from the column 'my dish'" in err
