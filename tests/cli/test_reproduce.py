import html
import re
import socket
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from explorer.analysis import claims
from explorer.analysis.claims import Verdict
from explorer.datasets import make_misleading_seeds
from explorer.experiments import Scenario, perception_tables, printed
from explorer.experiments.figures import FIGURES
from explorer.experiments.real_tables import answers_table
from explorer.files import read_answers, read_truth, write_answers
from explorer.perception import perceive


def row(page, name):
    """The texts of the cells in the page's first row of that name."""
    for cells in re.findall(r"<tr.*?</tr>", Path(page).read_text(encoding="utf-8")):
        first, *rest = (
            html.unescape(re.sub("<.*?>", "", c)) for c in re.findall(r"<t[hd]\b.*?</t[hd]>", cells)
        )
        if first == name:
            return rest
    raise AssertionError(f"{page} has no row {name}")


def write_set(folder):
    data = make_misleading_seeds()
    Path(folder).mkdir(parents=True)
    table = pd.DataFrame(data.features.matrix, data.features.items, ["x1", "x2"])
    table.to_csv(f"{folder}/features.csv", index_label="item")
    data.seeds.table.drop(columns="user").to_csv(f"{folder}/seeds.csv", index=False)
    data.truth.drop(columns="user").to_csv(f"{folder}/truth.csv", index=False)
    return data


def test_the_printed_formulas_are_ours_but_for_one_misprint():
    for p, q in np.random.default_rng(0).uniform(0.05, 0.95, (5, 2)):
        cells = pd.concat(printed.confusion_beside_printed(model, p, q) for model in ("tbm", "cbm"))
        wrong = cells[~np.isclose(cells["paper"], cells["ours"])]
        assert wrong[["answer", "truth", "formula"]].to_numpy().tolist() == [["llm", "lmj", "q(1−q)²"]]


def test_the_printed_numbers_agree_with_each_other_but_for_those_that_the_page_names():
    recall, precision, f = (printed.PERCEPTION_SCORES.xs(name, axis=1, level=1) for name in printed.SCORES)
    misprinted = ((2 * recall * precision / (recall + precision) - f).abs() > 0.003).stack()
    assert list(misprinted.index[misprinted]) == [("lpe+okm*", "Mturk"), ("lpe+ccskl*", "Citation")]
    for data, items in (("dogs3", 473), ("birds5", 342)):
        table = printed.ANSWERS.loc[data]
        assert np.allclose(table["distinct_pairs"] / (items * (items - 1) / 2), table["seen"], atol=1e-4)


def test_claims_hold_on_the_papers_own_numbers_and_fail_without_the_effect():
    def verdicts(found):
        return [claim.verdict for claim in found]

    scores = pd.DataFrame(
        [
            ("estimated", design, method, *cell[:2])
            for design, cells in printed.CROWD_SCORES["dogs3"].items()
            for method, cell in zip(printed.CROWD_METHODS, cells, strict=True)
        ],
        columns=["k", "design", "method", "vi", "vi_sd"],
    )
    song = printed.PERCEPTION_SCORES[["Song"]]
    for judge, theirs, flat in (
        (claims.of_answers, printed.ANSWERS, printed.ANSWERS.assign(error=0.2, distinct_pairs=9)),
        (claims.of_real_scores, scores, scores.assign(vi_sd=1.0)),
        (claims.of_comparison, song, song * 0 + 0.5),
    ):
        assert verdicts(judge(theirs)) == [Verdict.HOLDS] * 2
        assert verdicts(judge(flat)) == [Verdict.FAILS] * 2


@pytest.mark.parametrize(
    ("poor", "verdict"), [((2, 0, 0), Verdict.OPEN), ((9, 1, 0), Verdict.HOLDS), ((0, 6, 6), Verdict.FAILS)]
)
def test_a_few_poor_scores_decide_no_claim(poor, verdict):
    rows = [
        ("set", over, method, 0.4 if run < count else 0.9)
        for over in printed.FEWER_POOR
        for method, count in zip(perception_tables.OVER_SEED_SETS, poor, strict=True)
        for run in range(10)
    ]
    found = claims.of_spread(pd.DataFrame(rows, columns=["data", "over", "method", "f"]))
    assert {claim.verdict for claim in found} == {verdict}


@pytest.mark.parametrize(("gain", "verdict"), [(0, Verdict.OPEN), (5, Verdict.HOLDS), (-5, Verdict.FAILS)])
def test_noise_alone_decides_no_claim_of_a_sweep(gain, verdict):
    keys = {"p": range(48), "design": ["E", "T_E", "T_B"], "method": ["spectral"], "repeat": range(5)}
    runs = pd.MultiIndex.from_product(keys.values(), names=keys).to_frame(index=False)
    runs["vi"] = np.random.default_rng(0).normal(size=len(runs)) + gain * (runs["design"] == "E")
    assert {claim.verdict for claim in claims.of_sweep(runs, "vi")} == {verdict}


@pytest.mark.slow
def test_the_page_has_our_scores_beside_the_perception_paper_s_and_needs_no_other_file(run, monkeypatch):
    monkeypatch.setattr(perception_tables, "DIGIT_KINDS", ())
    monkeypatch.setattr(perception_tables, "SEED_SETS", 2)
    data = write_set("data/perception/R&D")
    parts = ("table2", "table4", "perception-figure1", "perception-figure3", "perception-table1")
    done = run("reproduce", "--out", "o", "--data", "data", *(f"--only={part}" for part in parts))
    assert done.status == 0 and "Skipped the tables on dogs3" in done.err

    ours = perceive(data.features, data.seeds, "npe+okm*").score(data.truth).iloc[0]
    cells = row("o/index.html", "NPE+OKM*")
    assert cells[:3] == [".782", ".694", ".735"]
    assert list(map(float, cells[9:])) == pytest.approx(ours[printed.SCORES].tolist(), abs=6e-4)
    page = Path("o/index.html").read_text(encoding="utf-8")
    assert "R&amp;D" in page and "R&D" not in page
    assert not re.search(r'<script|<link|(src|href)="(?!#|data:)', page)
    assert Path("o/perception-figure1.png").exists() and Path("o/perception-figure3a-R&D.svg").exists()


def test_a_faulty_set_is_named_before_anything_is_written(run):
    write_set("data/mine")
    Path("data/mine/seeds.csv").write_text("group,item\nhigh,p000\nlow,nowhere\n")
    done = run("reproduce", "--out", "o", "--data", "data")
    assert done.status == 2 and "mine" in done.err and "nowhere" in done.err
    assert not Path("o").exists()


@pytest.mark.slow
def test_reproduce_writes_tables_from_a_folder(run):
    scenario = Scenario(n=30, p=0.95, q=0.02, r=0.9, cost="1.5")
    for name, design in (("dogs3-radio-pairs", "E"), ("dogs3-radio-triangles", "T_B")):
        Path(name).mkdir()
        write_answers(scenario.simulate(design), f"{name}/answers.csv")
        pd.Series(scenario.truth, name="label").to_csv(f"{name}/truth.csv", index_label="item")
    assert (
        run("reproduce", "--out", "o", "--only", "table4", "--data", ".", "--repeats", 1, "--jobs", 1).status
        == 0
    )
    table = pd.read_csv("o/table4.csv").query("design == 'T_B'")
    assert set(table.k) == {"estimated", "given"}
    assert set(table.k_found) == {3} and table.vi.max() == 0
    assert row("o/index.html", "TB")[:2] == ["0.3268 ± 0.0000 (K = 3)", "0.0000 ± – (K = 3)"]


def test_reproduce_offline_draws_the_figures_and_skips_the_tables(run, monkeypatch):
    small = replace(
        FIGURES[4].sweep, scenario=Scenario(n=45), vary={"model": ["tbm"], "r": [0.3], "p": [0.6, 0.9]}
    )
    monkeypatch.setitem(FIGURES, 4, replace(FIGURES[4], sweep=small))
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setenv("EXPLORER_DATA_URL", f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        monkeypatch.setenv("EXPLORER_CACHE_DIR", "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        done = run(
            "reproduce", "--out", "o", "--only", "figure4", "--only", "table4", "--repeats", 2, "--jobs", 1
        )
        assert run("reproduce", "--out", "none", "--only", "table4").status == 2
    assert done.status == 0 and "Skipped the tables on dogs3" in done.err
    assert {path.name for path in Path("o").iterdir()} == {
        "figure4.csv", "figure4-runs.csv", "figure4.svg", "figure4.png", "index.html",
    }  # fmt: skip
    page = Path("o/index.html").read_text(encoding="utf-8")
    assert "Skipped the tables on dogs3" in page and "<svg" in page


def test_real_designs_match_in_edges_and_in_time(real_data):
    folder = real_data / "crowd"
    both = [read_answers(folder / f"dogs3-radio-{kind}/answers.csv") for kind in ("pairs", "triangles")]
    table = answers_table(*both, read_truth(folder / "dogs3-radio-pairs/truth.csv")).set_index("design")
    assert 0 <= 3 * table.queries["T_E"] - table.queries["E"] < 3
    hours = table.queries * table.seconds
    assert hours["T_B"] == pytest.approx(hours["E"], rel=0.1)
