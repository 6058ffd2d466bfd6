import json

import networkx as nx
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_tasks.report import exports, gephi
from stance_tasks.text.cells import defuse
from tests.support import busy_day, post, run, write_posts, write_study

FORMULAS = ["=cmd()", "+cmd|' /C calc'!A0", "-2+3", "@SUM(1)", " =1+1 maple", "\t=1"]
HARMLESS = ['maple "quoted",\r\nbroken', "@ann hello", "-5", "支持 maple", "<script>alert(1)</script>"]


@pytest.fixture
def study_file(db, tmp_path):
    texts = [post(f"t{n}", "<b>&\x07", "2024-03-05T10:00", text) for n, text in enumerate(FORMULAS + HARMLESS)]
    reposts = [
        post(f"r{n}", author, "2024-03-05T11:00", "", repost_of=original)
        for n, (author, original) in enumerate([("ann", "t0"), ("ann", "t1"), ("bob", "t0"), ("cy", "unknown")])
    ]
    write_posts(tmp_path / "posts.csv", busy_day() + texts + reposts)
    run(db, file := write_study(tmp_path, end="2024-03-05"))
    return file


def test_csv_keeps_formulas_as_text_and_parquet_keeps_every_byte(db, stance, study_file, tmp_path):
    out = tmp_path / "out"
    written = json.loads(
        stance("export", study_file, "--out", out, "--format", "csv", "--format", "parquet", "--json").out
    )
    views = db.value("SELECT count(*) FROM pg_views WHERE schemaname = 'results'")
    assert len(written) == len(list(out.iterdir())) == 2 * views
    stored = dict(db.rows("SELECT post, text FROM results.posts"))
    parquet = pd.read_parquet(out / "posts.parquet").set_index("post")
    assert parquet["text"].to_dict() == stored
    assert list(parquet.loc["2024-03-04-maple0", "topics"]) == ["maple"]
    sheet = pd.read_csv(out / "posts.csv", dtype=str).set_index("post")["text"]
    for number, text in enumerate(FORMULAS + HARMLESS):
        assert sheet[f"t{number}"] == "'" * (text in FORMULAS) + stored[f"t{number}"]
    shares = dict(db.rows("SELECT topic, share FROM results.period_contest"))
    assert dict(pd.read_csv(out / "period_contest.csv")[["topic", "share"]].to_numpy()) == pytest.approx(shares)


def test_views_and_days_can_be_chosen(stance, study_file, tmp_path):
    stance("export", study_file, "--out", tmp_path / "out", "--view", "coverage", "--from", "2024-03-05")
    [file] = (tmp_path / "out").iterdir()
    assert list(pd.read_csv(file)["day"]) == ["2024-03-05"]
    assert "Did you mean posts?" in stance("export", study_file, "--view", "post", fails=True).error


def test_the_graph_opens_and_holds_no_stance(stance, study_file, tmp_path, monkeypatch):
    stance("export", study_file, "--out", tmp_path, "--format", "gexf")
    graph = nx.read_gexf(tmp_path / "reposts.gexf")
    labels = dict(graph.nodes("label"))
    assert {(labels[a], labels[b], weight) for a, b, weight in graph.edges.data("weight")} == {
        ("ann", "<b>& ", 2),
        ("bob", "<b>& ", 1),
    }
    assert {name for _, facts in graph.nodes(data=True) for name in facts} == {"label", "platform", "rank"}
    monkeypatch.setattr(gephi, "MAX_EDGES", 1)
    assert "leaves out 1 edges" in stance("export", study_file, "--out", tmp_path, "--format", "gexf").out


@given(st.text("=+-@(| \t\n1.a'", max_size=6))
def test_files_and_pipes_defuse_alike(text):
    defused = exports._for_spreadsheet(pa.table({"text": [text]}))["text"][0].as_py()
    assert defused == defuse(text)
    assert not defused.lstrip().startswith("=")
