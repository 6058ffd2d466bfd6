from datetime import date, timedelta

import pytest

from stance_tasks.errors import StanceError
from stance_tasks.study import load_study
from tests.support import ROOT, write_study


@pytest.mark.parametrize("example", sorted((ROOT / "studies").glob("*.toml")), ids=lambda path: path.stem)
def test_examples_load(example):
    assert load_study(example).name == example.stem


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": 'timzone = "UTC"'}, "`timzone` is not a setting. Did you mean `timezone`?"),
        ({"settings": 'timezone = "Mars/Olympus"'}, "is not a time zone"),
        ({"topics": '[topics.a]\nkeywords = ["a"]\ncontest = false'}, "is in the wrong section"),
        ({"topics": "[topics.a]"}, "`topics.a.keywords` is missing"),
        ({"end": "2024-01-01"}, "is before start"),
        ({"settings": "[influence]\nposted = 0.9"}, "may not converge"),
        ({"start": "04/03/2024"}, "Write a day as 2016-11-01"),
        ({"start": '"04/03/2024"'}, '`start`: "04/03/2024" is not a day'),
        ({"path": "C:\\Users\\posts.csv"}, "In a path, write /"),
        ({"settings": "timezone = “UTC”"}, "straight quotation marks"),
        ({"settings": "contest = False"}, "in lower case"),
        ({"source": 'columns = { txt = "Tweet" }'}, "`sources.1.columns.txt`"),
        ({"settings": 'language = "English"'}, "is not a language code"),
        ({"name": "US 2016"}, "letters, digits"),
        ({"settings": "oops"}, "not valid TOML"),
        ({"settings": '[models]\nes = "mine"'}, "which `language` does not list"),
    ],
)
def test_a_mistake_is_named(tmp_path, options, message):
    with pytest.raises(StanceError, match=message):
        load_study(write_study(tmp_path, **options))


@pytest.mark.parametrize(("day", "hours"), [(date(2024, 3, 10), 23), (date(2024, 11, 3), 25), (date(2024, 6, 1), 24)])
def test_a_day_follows_daylight_saving(tmp_path, day, hours):
    start, end = load_study(write_study(tmp_path, 'timezone = "america/new_york"')).bounds(day)
    assert end - start == timedelta(hours=hours)


def test_days_outside_the_study_are_refused(tmp_path):
    study = load_study(write_study(tmp_path, end="2024-03-06"))
    assert study.days(date(2024, 3, 5)) == [date(2024, 3, 5), date(2024, 3, 6)]
    with pytest.raises(StanceError, match="2024-03-04 to 2024-03-06"):
        study.days(last=date(2024, 3, 7))
