import csv
import io
import json
import subprocess
import sys

from tests.support import BAD, GOOD, busy_day, post, write_lines, write_posts, write_study


def rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_from_a_file_to_shares(db, stance, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_posts(tmp_path / "posts.csv", busy_day() + busy_day("2024-03-06"))
    stance("init", "posts.csv", "--topic", "maple", "--topic", "cedar")
    assert "exists" in stance("init", fails=True).error
    assert "80 records read = 80 kept" in stance("run", "study.toml").out
    days = json.loads(stance("status", "study.toml", "--json").out)["days"]
    assert [day["state"] for day in days] == ["complete", "not collected", "complete"]
    shares = rows(stance("sql", "SELECT topic, round(share::numeric, 2) AS share FROM period_contest ORDER BY 1").out)
    assert shares == [{"topic": "cedar", "share": "0.25"}, {"topic": "maple", "share": "0.75"}]


def test_sql_keeps_text_as_text_and_changes_nothing(db, stance, tmp_path):
    texts = ["=cmd()", "@ann 100% [red]a\rb"]
    write_posts(tmp_path / "posts.csv", [post(n, "ann", "2024-03-04", text) for n, text in enumerate(texts)])
    stance("run", write_study(tmp_path))
    query = "SELECT text FROM posts WHERE text LIKE '%' ORDER BY post"
    assert [row["text"] for row in rows(stance("sql", query).out)] == ["'=cmd()", texts[1]]
    assert [row["text"] for row in rows(stance("sql", query, "--raw").out)] == texts
    assert "read-only" in stance("sql", "DELETE FROM work.records", fails=True).error


def test_score_labels_every_line_but_not_other_languages(stance, tmp_path):
    lines = [GOOD.format("it"), "", "No pienso votar a ese partido porque siempre nos miente", BAD.format("it")]
    scored = rows(stance("score", write_lines(tmp_path / "posts.txt", lines)).out)
    assert [row["label"] for row in scored] == ["positive", "neutral", "", "negative"]
    assert float(scored[0]["positive"]) > 0.5


def test_a_trained_model_is_stored_and_used_by_name(db, stance, tmp_path):
    # The labels are swapped, so that the outcome can come only from this model.
    examples = [
        f'"{text.format(f"w{chr(97 + n % 26)} " * (n % 9))} {n}",{label}'
        for n in range(1500)
        for text, label in ((GOOD, "Negative"), (BAD, "Positive"))
    ]
    write_lines(tmp_path / "labels.txt", ["text,label", *examples])
    assert "Stored swapped@1" in stance("train", "sentiment", tmp_path / "labels.txt", "--name", "swapped").out
    write_posts(tmp_path / "posts.csv", busy_day())
    stance("run", write_study(tmp_path, '[models]\nen = "swapped"'))
    assert db.value("SELECT against FROM results.daily_stance WHERE topic = 'maple'") == 1
    assert "Stored models: swapped" in stance("score", tmp_path / "posts.csv", "--model", "other", fails=True).error


def test_a_simulation_is_repeatable(stance, tmp_path):
    for name in ("first", "second"):
        stance("simulate", tmp_path / name, "--days", 1, "--records", 200)
    assert (tmp_path / "first/sides.csv").read_text() == (tmp_path / "second/sides.csv").read_text()
    assert "simulated" in (tmp_path / "first/study.toml").read_text().splitlines()[0]


def test_help_loads_no_heavy_library():
    code = (
        "import sys, stance_tasks.cli; print({'pandas', 'numpy', 'pydantic', 'airflow', 'psycopg2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
