from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group

from stance_tasks.errors import StanceError
from stance_tasks.models import stacking
from stance_tasks.models.baselines import train_elm, train_naive_bayes
from stance_tasks.models.classifier import lean, predict_labels
from stance_tasks.models.comparison import cross_validate, score_all, train_best
from stance_tasks.models.examples import assign_folds, label_by_emoticons, prepare
from stance_tasks.models.linear import Pretrained
from stance_tasks.models.loading import load_classifier
from stance_tasks.models.metrics import measure
from stance_tasks.models.ngrams import count_ngrams
from stance_tasks.models.recipes import CLASSIFIER_RECIPE, Recipe, TrainingSet
from stance_tasks.models.sentiment import find_subjective, score_sentiment
from stance_tasks.models.stacking import train_linear
from stance_tasks.models.training import train_network
from stance_tasks.models.vectors import blend_vectors, make_vectors, read_vectors
from stance_tasks.pipeline.models import load_starter
from stance_tasks.text.tokenizer import tokenize
from tests.models.made_up import FILLER, STANCES, TONES, labelled


def posts(cues, count=60, seed=0):
    return prepare(pd.DataFrame(labelled(cues, count, seed), columns=["text", "label"]))


@given(st.lists(st.text("ab é好😀", max_size=9), min_size=1, max_size=4))
def test_character_ngrams_are_counted_as_a_plain_loop_counts_them(texts):
    _, characters, parts, _ = count_ngrams(pd.Series(texts, dtype="str"))
    for row, text in enumerate(texts):
        plain = Counter(text[at : at + n] for n in range(1, 6) for at in range(len(text) - n + 1))
        assert sorted(characters[[row]].data) == sorted(plain.values())
        padded = f" {text} "
        grams = (padded[at : at + n] for n in range(2, 6) for at in range(len(padded) - n + 1))
        assert sorted(parts[[row]].data) == sorted(Counter(gram for gram in grams if " " not in gram[1:-1]).values())


def test_the_hashes_that_stored_models_rest_on_do_not_change():
    assert [int(view.indices.sum()) for view in count_ngrams(pd.Series(["Vote 4 #Rail, 好!"]))] == [
        49411583,
        275476265,
        192411932,
        209760903,
    ]


def test_a_stored_linear_model_gives_the_same_probabilities():
    fresh = posts(TONES, seed=1)
    model = train_linear(TrainingSet(posts(TONES), "en"), Pretrained(load_starter()))
    assert np.array_equal(load_classifier("x", model.to_bytes()).classify(fresh["text"]), model.classify(fresh["text"]))
    assert list(predict_labels(model, fresh["text"])) == list(fresh["label"])
    assert model.classify(fresh["text"][:0]).shape == (0, 2)


@pytest.mark.parametrize(("balance", "favor"), [(1 / 3, 0.5 / 2), (1.0, 0.5 * 2)])
def test_a_lean_is_read_at_one_balance_whatever_the_model_was_trained_with(balance, favor):
    model = SimpleNamespace(labels=["against", "favor"], balance=balance, card={"labels": {"against": 10, "favor": 80}})
    model.classify = lambda texts: np.full((len(texts), 2), 0.5)
    assert lean(model, pd.Series(["a"]), "favor", "against")[0] == pytest.approx((favor - 0.5) / (favor + 0.5))


def test_training_in_other_processes_gives_the_same_linear_model(monkeypatch):
    alone = train_linear(TrainingSet(posts(TONES), "en"))
    monkeypatch.setattr(stacking, "_WORTH_PROCESSES", 0)
    monkeypatch.setattr(stacking, "count_threads", lambda _: 2)
    assert train_linear(TrainingSet(posts(TONES), "en")).to_bytes() == alone.to_bytes()


@pytest.mark.parametrize(("layer", "pooling"), [("rnn", "last"), ("gru", "last"), ("cnn", "max")])
def test_each_network_learns_stops_early_and_is_stored_whole(layer, pooling):
    recipe = replace(CLASSIFIER_RECIPE, vector_size=16).with_architecture(layer=layer, units=16, pooling=pooling)
    model = train_network(TrainingSet(posts(STANCES, 200), "en", recipe))
    assert len(model.card["epochs"]["f_avg"]) == model.card["epochs"]["kept"] + 2 < recipe.max_epochs
    fresh = posts(STANCES, seed=1)
    assert np.mean(predict_labels(load_classifier("x", model.to_bytes()), fresh["text"]) == fresh["label"]) > 0.9


def test_the_baselines_learn_and_the_majority_does_not():
    vectors = make_vectors([*FILLER, *TONES["positive"], *TONES["negative"]], np.eye(len(FILLER) + 4))
    data = TrainingSet(posts(TONES), "en", Recipe(), general_vectors=vectors, alpha=0)
    scores = score_all(data.posts, cross_validate(data, {}, {"bayes": train_naive_bayes, "elm": train_elm}))
    assert scores.pop("majority")["accuracy"] <= 0.5
    assert {name for name, score in scores.items() if score["accuracy"] > 0.95} == {"bayes", "elm", "ngram"}


def test_copies_cannot_leak_between_folds():
    noise = posts({"a": ["x"], "b": ["x"]})
    copies = pd.concat([noise.assign(text=f"RT @fan{n}: " + noise["text"]) for n in range(4)]).drop(columns="group")
    data = TrainingSet(prepare(copies), "en")
    assert score_all(data.posts, cross_validate(data, {}))["ngram"]["accuracy"] < 0.65
    assert pd.crosstab(assign_folds(data.posts, 5, 0), data.posts["label"]).min(axis=None) >= 40


def test_f_avg_leaves_the_third_label_out():
    scores = measure(np.array(["favor", "favor", "against", "none"]), np.array(["favor", "none", "against", "against"]))
    assert (scores["f_avg"], scores["macro_recall"], scores["accuracy"]) == pytest.approx((2 / 3, 0.5, 0.5))


def test_emoticons_label_posts_and_leave_their_text():
    texts = ["fine :-))", "oh no :'(", "both :) :(", "see http://a.b/c", "Update:Delays", "yay 😀", "FINE :D"]
    found = label_by_emoticons(pd.Series(texts))
    assert dict(zip(found["text"].str.strip(), found["label"], strict=True)) == {
        "fine": "positive",
        "oh no": "negative",
        "yay": "positive",
    }


def test_blending_turns_the_general_space_onto_the_topics():
    values = np.random.default_rng(0).normal(size=(len(FILLER), 6))
    topic = make_vectors(FILLER[:-1], values[:-1])
    general = make_vectors(FILLER[1:], 3 * values[1:] @ ortho_group.rvs(6, random_state=0))
    assert blend_vectors(topic, general, 0.7)[FILLER] == pytest.approx(values, abs=1e-4)


def test_alpha_weighs_the_topics_vectors():
    topic, general = (make_vectors(FILLER, np.random.default_rng(n).normal(size=(len(FILLER), 6))) for n in (0, 1))
    expected = 0.7 * topic.vectors + 0.3 * blend_vectors(topic, general, 0).vectors
    assert blend_vectors(topic, general, 0.7).vectors == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("name", "header"), [("a.txt", True), ("a.bin", True), ("glove.txt.gz", False)])
def test_vector_files_are_read_in_lower_case_up_to_a_limit(tmp_path, name, header):
    vectors = make_vectors(["Rail", "rail", "bus", "late"], np.arange(8.0).reshape(4, 2))
    vectors.save_word2vec_format(str(tmp_path / name), binary=name == "a.bin", write_header=header)
    read = read_vectors(tmp_path / name, 3)
    assert (read.index_to_key, read.vectors.tolist()) == (["rail", "bus"], [[0, 1], [4, 5]])


@pytest.mark.parametrize("content", ["", "just some words\n", "word\nlist\n"])
def test_another_file_is_not_vectors(tmp_path, content):
    (tmp_path / "a.txt").write_text(content)
    with pytest.raises(StanceError, match="no GloVe or word2vec file"):
        read_vectors(tmp_path / "a.txt", 10)


def test_stars_become_three_sentiments():
    class Stars:
        language, labels = None, ["1 star", "2 stars", "3 stars", "4 stars", "5 stars"]

        def classify(self, texts):
            return np.tile([0.2, 0.2, 0.3, 0.2, 0.1], (len(texts), 1))

    tokens = tokenize(["así así"])
    scores = score_sentiment(tokens, find_subjective(tokens, Stars(), None), Stars())
    assert scores.probabilities.iloc[0].tolist() == pytest.approx([0.4, 0.3, 0.3])


@pytest.mark.parametrize(("racing", "name", "trained"), [(True, "lost, stopped early", 1), (False, "lost", 5)])
def test_a_model_that_falls_far_behind_stops_only_in_a_race(racing, name, trained):
    folds = []

    def mislead(fold):
        folds.append(fold)
        return replace(train_linear(fold), labels=fold.labels[::-1])

    data = TrainingSet(prepare(pd.DataFrame(labelled(STANCES), columns=["text", "label"])), None)
    card = train_best(data, {"ngram": train_linear, "lost": mislead}, racing).card
    assert (card["architecture"], set(card["cross_validation"])) == ("ngram", {"majority", "ngram", name})
    assert len(folds) == trained
