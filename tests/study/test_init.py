from datetime import date

import pytest

from stance_tasks.study import load_study
from tests.sources.writers import WRITERS, write_rows
from tests.support import GOOD, busy_day, post, tweet, write_posts


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_files_of_every_format_become_one_source(stance, tmp_path):
    names = [f"archive{day}" for day in range(1, len(WRITERS) + 1)]
    for day, (name, write) in enumerate(zip(names, WRITERS.values(), strict=True), 1):
        write(tmp_path / name, [tweet(day, "ann", GOOD.format("maple"), f"2024-03-{day:02}T23:00:00+00:00")])
    stance("init", *names, "--timezone", "Asia/Taipei")
    study = load_study(tmp_path / "study.toml")
    assert (study.start, study.end) == (date(2024, 3, 2), date(2024, 3, len(names) + 1))
    assert [list(source.path) for source in study.sources] == [names]


def test_a_back_dated_post_does_not_stretch_the_study(stance, tmp_path):
    write_posts(tmp_path / "a.csv", [*busy_day(maple=100), post(1, "ann", "1990-01-01T00:00Z", "born")])
    stance("init", "a.csv")
    assert load_study(tmp_path / "study.toml").days() == [date(2024, 3, 4)]
    assert "all span 1990-01-01 to 2024-03-04" in (tmp_path / "study.toml").read_text()


def test_each_message_names_the_option_that_answers_it(stance, tmp_path):
    write_rows(tmp_path / "a.csv", [{"author": "ann", "Wann": "03/04/2016 23:00", "Titel": "maple", "Mehr": "cedar"}])
    command = ["init", "a.csv", "--column", "text=Titel", "--column", "text=Mehr"]
    assert "--column time=" in stance(*command, fails=True).error
    assert "`columns.when`" in stance(*command, "--column", "when=Wann", fails=True).error
    command += ["--column", "time=Wann"]
    assert "--date-order" in stance(*command, fails=True).error
    command += ["--date-order", "dmy"]
    assert "taken as UTC" in stance(*command, "--out", "utc.toml").error
    assert not stance(*command, "--file-timezone", "America/New_York").error
    study = load_study(tmp_path / "study.toml")
    assert (study.start, study.sources[0].columns["text"]) == (date(2016, 4, 4), ("Titel", "Mehr"))
