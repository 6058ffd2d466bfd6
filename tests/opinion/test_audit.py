import csv
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_tasks.opinion.audit import correct_shares, count_labels_needed
from tests.opinion.crowds import run_crowds, two_camps
from tests.support import one

RIVALS = """
topics.Bridge = { keywords = ["bridge"], favor = ["#buildit"] }
topics."Île" = { keywords = ["island"], favor = ["#stopit"] }"""


def read(path):
    return pd.read_csv(path, dtype=str, encoding="utf-8-sig")


def truth(sheet, pro="favor", con="against"):
    """The model takes every tenth account of the camp pro for a supporter, and it has no side."""
    answers = sheet["account"].str[2:5].map({"pro": pro, "con": con})
    return answers.mask(sheet["account"].str.fullmatch(r"x:pro\d*0"), "unclear")


def test_the_interval_covers_the_truth_and_beats_plain_labels_despite_a_biased_model():
    random = np.random.default_rng(1)
    answers = random.choice(3, 5000, p=[0.3, 0.6, 0.1])
    strata = np.where(random.random(5000) < 0.1, 0, answers)
    share = (answers == 0).sum() / (answers < 2).sum()
    samples = [random.choice(5000, 200, replace=False) for _ in range(300)]
    value, low, high = np.array(
        [correct_shares(np.bincount(strata), strata[it], answers[it], 3).shares[0] for it in samples]
    ).T
    assert 0.92 <= ((low <= share) & (share <= high)).mean() <= 0.98
    assert value.std() < 0.7 * np.std([(answers[it] == 0).sum() / (answers[it] < 2).sum() for it in samples])


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2)), min_size=1, max_size=30))
def test_a_census_leaves_no_doubt(voters):
    strata, labels = np.array(voters).T
    for answer, interval in enumerate(correct_shares(np.bincount(strata), strata, labels, 3).fractions):
        assert interval == pytest.approx([(labels == answer).mean()] * 3)


def test_half_the_width_takes_four_times_the_labels_but_never_more_than_there_are():
    assert count_labels_needed(0.1, 300, 10**9, 0.05) == 900
    assert count_labels_needed(0.1, 300, 400, 0.0001) == 100
    assert count_labels_needed(0.04, 300, 400, 0.05) == 0


def test_a_sheet_comes_back_as_excel_saves_it_and_is_continued(db, stance, tmp_path):
    study = run_crowds(db, tmp_path, two_camps())
    stance("audit", "sample", study, "--size", 100, "--out", tmp_path / "a.csv")
    sheet = read(tmp_path / "a.csv")
    assert list(sheet) == ["row", "account", "question", "stance", "second_stance", "posts"]
    assert sheet[["stance", "second_stance"]].isna().all(axis=None)
    assert "exists" in stance("audit", "sample", study, "--out", tmp_path / "a.csv", fails=True).error

    sheet["stance"] = truth(sheet, " Favour", "AGAINST").mask(sheet.index == 60)
    sheet.loc[:19, "second_stance"] = [*truth(sheet)[:19], "no" if truth(sheet)[19] != "against" else "yes"]
    filled = tmp_path / "filled.csv"
    text = sheet.sort_values("account").rename(columns=str.upper).to_csv(sep=";", index=False, lineterminator="\r\n")
    filled.write_text(f"Audit für März;;\r\n{text};;;;\r\n", encoding="cp1252", newline="")
    result = json.loads(stance("audit", "load", study, filled, "--json").out)
    assert (result["labels"], result["waiting"]) == (60, 39)
    assert (result["agreement"]["same"], result["agreement"]["disputed"]) == (0.95, [20])
    assert result["more_labels"] > 0
    period = one(db, "SELECT * FROM results.period_stance")
    assert period.basis == "audit"
    assert period.low < 108 / 200 < period.high
    assert db.value("SELECT basis FROM results.daily_stance") == "seeds"

    # Other seeds change neither the sample nor the guesses that it corrects.
    run_crowds(db, tmp_path, two_camps(), seeds='favor = ["#stopit"]\nagainst = ["#buildit"]')
    assert json.loads(stance("audit", "load", study, filled, "--json").out) == result
    stance("audit", "sample", study, "--out", tmp_path / "b.csv")
    more = read(tmp_path / "b.csv")
    assert more["account"][:100].equals(sheet["account"])
    assert more["stance"].count() == 99
    more.assign(stance=truth(more)).to_csv(filled, index=False)
    assert "54.0% to 54.0%" in stance("audit", "load", study, filled).out


def test_a_contest_in_a_workbook_with_two_peoples_copies_and_text_that_stays_text(db, stance, tmp_path):
    crowd = two_camps()
    crowd.add("con1", "=cmd|' /C calc'!A0 bridge \x07")
    study = run_crowds(db, tmp_path, crowd, topics=RIVALS)
    for name in ("a.csv", "a.xlsx"):
        stance("audit", "sample", study, "--out", tmp_path / name)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as stream:
        cells = [cell for row in csv.reader(stream) for cell in row]
    assert any("=cmd|" in cell for cell in cells)
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)

    sheet, workbook = read(tmp_path / "a.csv"), openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert not any(cell.data_type == "f" for row in workbook.active for cell in row)
    for line, answer in enumerate(truth(sheet, "bridge", "ile")[:150], 2):
        workbook.active.cell(line, 4, answer)
    workbook.save(tmp_path / "a.xlsx")
    sheet.assign(stance=truth(sheet, "Bridge", "Île"))[100:].to_csv(tmp_path / "b.csv")
    assert "agree on 100.0%" in stance("audit", "load", study, tmp_path / "a.xlsx", tmp_path / "b.csv").out
    shares = db.rows("SELECT share, low, high, undecided, basis FROM results.period_contest ORDER BY share DESC")
    assert shares[0] == (pytest.approx(108 / 188),) * 3 + (pytest.approx(0.06), "audit")


@pytest.mark.parametrize("fault", ["answer", "sample", "few"])
def test_a_faulty_sheet_publishes_nothing(db, stance, tmp_path, fault):
    study = run_crowds(db, tmp_path, two_camps(pro=30, con=30))
    stance("audit", "sample", study, "--out", tmp_path / "a.csv")
    sheet = read(tmp_path / "a.csv").assign(stance=lambda rows: truth(rows))
    spoiled, message = {
        "answer": (
            sheet.assign(stance=sheet["stance"].mask(sheet.index == 40, "maybe")),
            'line 42: "maybe" is not one',
        ),
        "sample": (sheet.assign(row=sheet["row"].str.replace("audit", "audit0")), "was not drawn from study test"),
        "few": (sheet[:10], "it takes the first 30 rows"),
    }[fault]
    spoiled.to_csv(tmp_path / "a.csv", index=False)
    finished = stance("audit", "load", study, tmp_path / "a.csv", fails=fault != "few")
    assert message in finished.out + finished.error
    assert not db.rows("SELECT * FROM results.estimates WHERE method = 'audit'")
