from dataclasses import replace

import numpy as np
import pytest

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.models import load_starter
from stance_tasks.pipeline.settling.settlement import list_published
from stance_tasks.store.models import save_model
from stance_tasks.study import load_study
from tests.support import BAD, GOOD, busy_day, post, run, write_posts, write_study

TOPIC = '[topics.maple]\nkeywords = ["maple"]\nclassifier = "side"'


def store_starter_as(db, labels):
    save_model(db, "side", replace(load_starter(), labels=labels).to_bytes(), {})


def test_a_topic_is_read_by_its_classifier_and_a_new_version_makes_the_day_stale(db, tmp_path):
    noon = "2024-03-04T12:00:00+00:00"
    odd = [post("bad", "x", noon, BAD.format("maple")), post("fr", "y", noon, "Vive maple", language="fr")]
    write_posts(tmp_path / "posts.csv", busy_day(maple=60, cedar=0) + odd)
    study = write_study(tmp_path, topics=TOPIC)

    def stances():
        [day] = list_published(db, load_study(study))
        return np.sign(day.frame("stances")["maple"]).set_axis(day.frame("posts")["text"]).groupby(level=0).mean()

    store_starter_as(db, ["against", "none", "favor"])
    run(db, study)
    assert stances().dropna().to_dict() == {GOOD.format("maple"): 1, BAD.format("maple"): -1}
    assert run(db, study).published == []
    store_starter_as(db, ["favor", "none", "against"])
    assert len(run(db, study).published) == 1
    assert stances()[GOOD.format("maple")] == -1


def test_a_classifier_without_sides_is_refused(db, tmp_path):
    write_posts(tmp_path / "posts.csv", busy_day())
    store_starter_as(db, ["cat", "dog", "fish"])
    with pytest.raises(StanceError, match="needs the labels favor and against"):
        run(db, write_study(tmp_path, topics=TOPIC))
