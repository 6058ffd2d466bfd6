import csv
import io
import json

import numpy as np
import pytest

from stance_tasks.models.vectors import unpack_vectors
from stance_tasks.store.models import find_model, load_model
from tests.models.made_up import FILLER, STANCES, TONES, labelled, write_table
from tests.support import busy_day, run, write_posts, write_study

NGRAM = ("--architecture", "ngram", "--language", "any")


def score(stance, folder, texts, model):
    (folder / "new.txt").write_text("\n".join(texts), encoding="utf-8")
    return list(csv.DictReader(io.StringIO(stance("score", folder / "new.txt", "--model", model).out)))


def card(stance, name):
    return json.loads(stance("models", "show", name).out)


def test_a_classifier_is_chosen_stored_listed_tested_and_used(db, stance, tmp_path):
    rows = [
        (text, {"favor": " Leave", "against": "REMAIN"}.get(label, label), "A") for text, label in labelled(STANCES)
    ]
    rows += [(text, "other", "B") for text, _ in labelled(STANCES, seed=2)]
    file = write_table(tmp_path / "a.csv", rows, ("Tweet", "Side", "Target"), delimiter=";")
    columns = ("--text", "tweet", "--label", "side", "--where", "target=a")
    renames = ("--rename", "leave=favor", "--rename", "remain=against")
    out = stance("train", "classifier", file, "--name", "rail", *columns, *renames, *NGRAM).out
    assert "majority" in out
    assert "Stored rail@1" in out
    assert card(stance, "rail")["labels"] == {"against": 60, "favor": 60, "none": 60}
    assert "rail@1" in stance("models", "list").out

    scored = score(stance, tmp_path, ["scrap the busway", "", "=build it, overdue"], "rail@1")
    assert (scored[0]["label"], scored[2]["label"], scored[2]["text"]) == ("against", "favor", "'=build it, overdue")
    assert sum(float(scored[1][label]) for label in STANCES) == pytest.approx(1, abs=1e-4)
    fresh = write_table(tmp_path / "fresh.csv", labelled(STANCES, seed=1))
    measured = json.loads(stance("models", "test", "rail", fresh, "--json").out)
    assert measured["f_avg"] > 0.95 > 0.4 > measured["majority"]["f_avg"]


def test_the_same_seed_stores_the_same_model_as_a_new_version(db, stance, tmp_path):
    file = write_table(tmp_path / "a.csv", labelled(STANCES, 20))
    for seed in (0, 0, 1):
        stance("train", "classifier", file, "--name", "rail", "--seed", seed, *NGRAM)
    assert find_model(db, "rail@1") == find_model(db, "rail@2") != find_model(db, "rail")


def test_lengths_and_sizes_are_cross_validated(db, stance, tmp_path):
    rows = [(f"{' '.join(FILLER[:3])} {text}", label) for text, label in labelled(STANCES)]
    grid = ("--architecture", "maxpool", "--length", 3, "--length", 10, "--size", 64)
    stance("train", "classifier", write_table(tmp_path / "a.csv", rows), "--name", "rail", "--language", "en", *grid)
    made = card(stance, "rail")
    assert set(made["cross_validation"]) == {"majority", "ngram", "maxpool 3×64", "maxpool 10×64"}
    assert made["architecture"] == "maxpool 10×64"
    assert score(stance, tmp_path, ["scrap the waste"], "rail")[0]["label"] == "against"


def test_random_labels_get_a_warning_and_another_language_is_noticed(db, stance, tmp_path):
    texts = [f"la gente de esta ciudad quiere una nueva estación de tren {text}" for text, _ in labelled(TONES, 150)]
    rows = zip(texts, np.random.default_rng(0).choice(["a", "b"], len(texts)), strict=True)
    out = stance("train", "classifier", write_table(tmp_path / "a.csv", rows), "--name", "x", *NGRAM[:2]).out
    assert 'in "es"' in out
    assert "hardly better" in out


def test_the_paper_preset_learns_from_emoticons_with_glove_vectors(db, stance, tmp_path):
    random = np.random.default_rng(0)
    words = [*FILLER, *TONES["positive"], *TONES["negative"], "Unseen"]
    glove = tmp_path / "glove.txt"
    glove.write_text("".join(f"{word} {' '.join(map(str, random.normal(size=12)))}\n" for word in words))
    posts = [f"{text} {':)' if label == 'positive' else ':-('}" for text, label in labelled(TONES, 200)]
    (tmp_path / "posts.txt").write_text("\n".join([*posts, "one more :D", "no face", "both :) :("]))
    options = ("--preset", "paper", "--vectors", glove, "--alpha", 0, "--language", "en")
    stance("train", "sentiment", tmp_path / "posts.txt", "--name", "faces", *options)
    made = card(stance, "faces")
    assert made["labels"]["positive"] == made["labels"]["negative"] > 190
    assert (made["recipe"]["architecture"]["units"], made["recipe"]["vector_size"]) == (250, 12)
    scored = score(stance, tmp_path, ["lovely splendid busway :(", "awful dreadful busway", "the busway"], "faces")
    assert [row["label"] for row in scored] == ["positive", "negative", "neutral"]


def test_a_student_learns_what_only_its_teacher_knows(stance, tmp_path):
    taught = labelled({"positive": ["zesty"], "negative": ["grotty"]}, 400)
    rows = [(label, int(label == "negative"), int(label == "positive"), text) for text, label in taught]
    teacher = write_table(tmp_path / "teacher.csv", rows, ("label", "negative", "positive", "text"))
    file, out = write_table(tmp_path / "a.csv", labelled(TONES, 100)), tmp_path / "student.safetensors"
    held = write_table(tmp_path / "held.csv", labelled({"positive": ["zesty"], "negative": ["grotty"]}, 20, seed=5))
    options = ("--teacher", teacher, "--validation", held, "--language", "any", "--out", out)
    stance("train", "sentiment", file, "--name", "student", *options)
    assert card(stance, out)["posts"]["model_labelled"] > 700
    assert [row["label"] for row in score(stance, tmp_path, ["zesty busway", "grotty busway"], out)] == list(TONES)


def test_a_study_supplies_the_posts(db, stance, tmp_path):
    posts, examples = busy_day(maple=60, cedar=0), labelled(STANCES, 20)
    for post, (text, _) in zip(posts, examples, strict=True):
        post["text"] = f"maple {text}"
    write_posts(tmp_path / "posts.csv", posts)
    study = write_study(tmp_path, path="posts.csv")
    assert "holds no posts" in stance("train", "vectors", study, "--name", "words", fails=True).error
    run(db, study)
    stance("train", "vectors", study, "--name", "words", "--size", 8)
    assert unpack_vectors(load_model(db, find_model(db, "words")))["maple"].shape == (8,)
    assert "word vectors" in stance("score", tmp_path / "posts.csv", "--model", "words", fails=True).error

    rows = [(post["id"], label) for post, (_, label) in zip(posts, examples, strict=True)]
    labels = write_table(tmp_path / "labels.tsv", [*rows, ("gone", "favor")], ("post", "label"))
    assert "not hold 1 of the 61" in stance("train", "classifier", study, "--labels", labels, "--name", "x", *NGRAM).out
    assert score(stance, tmp_path, ["cancel the waste"], "x")[0]["label"] == "against"


@pytest.mark.parametrize(
    ("command", "rows", "options", "message"),
    [
        ("classifier", labelled(STANCES), ["--label", "side"], 'no column "side"'),
        ("classifier", labelled({"favor": ["yes"]}), [], "at least two labels"),
        ("classifier", [*labelled(TONES), ("odd", "rare")], [], '"rare" has 1 distinct'),
        ("classifier", labelled(STANCES), ["--label", "text"], "Is --label the right column"),
        ("classifier", labelled(STANCES), ["--where", "label=maybe"], "It has: favor, against, none"),
        ("classifier", labelled(STANCES), ["--name", "starter"], "cannot name a model"),
        ("sentiment", labelled(STANCES), [], '"against" is not a sentiment'),
        ("sentiment", labelled(TONES), ["--emoticons"], "None of the 120 posts"),
        ("sentiment", labelled(TONES), ["--vectors", "missing.txt"], 'no model "missing.txt"'),
    ],
)
def test_bad_input_names_its_cause(db, stance, tmp_path, command, rows, options, message):
    file = write_table(tmp_path / "a.csv", rows)
    assert message in stance("train", command, file, "--name", "x", *options, fails=True).error
