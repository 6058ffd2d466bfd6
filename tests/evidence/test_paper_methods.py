import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from stance_tasks.errors import StanceError
from stance_tasks.evidence import views
from stance_tasks.evidence.corpus import Corpus
from stance_tasks.evidence.cotraining import MAX_BALANCED, cotrain
from stance_tasks.evidence.keyterms import find_relevant, page_rank, rank_terms
from stance_tasks.evidence.methods import list_methods
from stance_tasks.evidence.picking import Verdicts
from stance_tasks.study import Topic
from stance_tasks.text.lexicon import CHINESE_NEGATIONS, Lexicon
from tests.evidence.debate import DAM, write_debate

PLAIN = {"en": Lexicon({"good": 2, "bad": -3, "fine": 1, "wind": 4}, ["not"])}
ENERGY = Topic(keywords=["energy"], favor=["wind", "#GoGreen"], against=["coal"])
WITHOUT_PARSER = list_methods(["no language has this tag"])


def frame(texts, **columns):
    return pd.DataFrame({"text": pd.Series(texts, dtype="str"), **columns})


def score(method, posts, topic, lexicons=None):
    return WITHOUT_PARSER[method](Corpus(posts, lexicons), topic)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12))
def test_page_rank_equals_networkx(pairs):
    graph = nx.empty_graph(6, nx.MultiGraph)
    graph.add_edges_from((a, b) for a, b in pairs if a != b)
    teleport = np.arange(6) / 15
    expected = nx.pagerank(graph, personalization=dict(enumerate(teleport)), tol=1e-10, max_iter=500)
    ranks = page_rank(sparse.csr_array(nx.to_numpy_array(graph)), teleport)
    assert list(ranks) == pytest.approx([expected[node] for node in range(6)], abs=1e-3)


def test_keyterms_stand_within_six_words_of_a_seed_in_its_post():
    corpus = Corpus(
        frame(["before", "dam the the the the the sixth seventh", "otters dam salmon", "salmon dam", "after"])
    )
    ranks = dict(zip(corpus.words.vocabulary, rank_terms(corpus, corpus.locate(["dam"])), strict=True))
    assert {word for word, rank in ranks.items() if rank} == {"sixth", "otters", "salmon"}
    assert max(ranks, key=ranks.get) == "salmon"


def test_keyterms_make_a_post_without_a_seed_relevant():
    corpus = Corpus(frame([*write_debate(-1, 30), "salmon otters wetlands herons", "salmon for lunch"]))
    assert list(find_relevant(corpus, corpus.locate(["dam"]))[-3:]) == [True, True, False]


@pytest.mark.parametrize(
    ("text", "standpoint"),
    [
        ("wind is good", 2),  # the seed's own score of 4 is left out
        ("coal is good", -2),
        ("coal is bad", 3),
        ("energy is bad", -3),
        ("wind is not good", -2),
        ("not wind, good", 2),
        ("Wind is good. Coal is bad. Energy is fine. Lunch was bad.", 2 + 3 + 1),
        ("wind is fine", 0),
        ("bad bad energy #GoGreen", 2),
        ("all good", 0),
    ],
)
def test_standpoint_by_hand(text, standpoint):
    assert score("standpoint", frame([text]), ENERGY, PLAIN)[0] == standpoint


@pytest.mark.parametrize("method", ["standpoint", "adaptive"])
def test_the_papers_topic_opposes_its_keywords_in_either_script(method):
    topic = Topic(keywords=["核能", "核電"], favor=["反核", "廢核"], against=["擁核"], opposes_keywords=True)
    lexicons = {"zh": Lexicon({"危險": -2, "安全": 2, "愚蠢": -2, "可惡": -2, "支持": 2}, CHINESE_NEGATIONS.split())}
    sides = {
        "核電很危險": 1,
        "核电很危险": 1,
        "核能不安全": 1,
        "核能很安全": -1,
        "我支持廢核": 1,
        "拥核的人愚蠢又可恶": 1,
    }
    scores = score(method, frame(list(sides), language="zh"), topic, lexicons)
    assert (np.sign(scores) * list(sides.values()) >= (method == "standpoint")).all()
    assert scores[0] == pytest.approx(scores[1])
    assert scores[4] > 0


def test_polarity_alone_takes_an_attack_on_the_other_side_for_opposition():
    posts = frame(["coal is bad"])
    assert score("polarity", posts, ENERGY, PLAIN)[0] < 0 < score("standpoint", posts, ENERGY, PLAIN)[0]


@pytest.mark.parametrize("method", ["svm", *(name for name in WITHOUT_PARSER if name.startswith("cotraining"))])
def test_trained_methods_place_posts_that_have_no_seed(method):
    texts = write_debate(1, 300) + write_debate(-1, 300) + write_debate(1, 20, False) + write_debate(-1, 20, False)
    sides = np.repeat([1, -1, 1, -1], [300, 300, 20, 20])
    scores = score(method, frame(texts, likes=np.where(sides > 0, 900, 3)), DAM)
    assert (np.sign(scores) == sides)[600:].mean() >= 0.9


def test_counts_teach_the_content_svm_a_word_that_no_seeded_post_has():
    seeded = write_debate(1, 20) + write_debate(-1, 20)
    posts = frame([*seeded, *["dam zorp"] * 5, *["dam blick"] * 5], likes=np.repeat([300, 20, 9000, 0], [20, 20, 5, 5]))
    assert list(np.sign(score("cotraining/words", posts, DAM)[[40, 45]])) == [1, -1]
    alone = score("cotraining/words", posts.drop(columns="likes"), DAM)
    assert alone[40] == alone[45]


def test_the_balanced_variant_adds_equally_and_a_few_a_round(monkeypatch):
    monkeypatch.setattr("stance_tasks.evidence.cotraining.MAX_ROUNDS", 1)
    features = np.repeat([1.0, -1, 3, -3], [5, 5, 40, 15])[:, None]
    labels = np.repeat([1, -1, 0], [5, 5, 55])
    for balanced, added in ((True, [MAX_BALANCED] * 2), (False, [40, 15])):
        for learnt in cotrain(features, features, labels, balanced):
            assert [np.sum(learnt[10:] == side) for side in (1, -1)] == added


def test_the_dependency_view_averages_each_root_with_its_dependents():
    if not views.find_parser("en"):
        pytest.skip("no English spaCy pipeline is installed")
    corpus = Corpus(frame(["My dog also likes eating sausage."]))
    heads = [corpus.words.vocabulary.index(word) for word in ("dog", "also", "likes", "eating", ".")]
    assert views.view_dependencies(corpus)[0] == pytest.approx(
        views._train_vectors(corpus)[heads].mean(axis=0), abs=1e-6
    )


def test_the_dependency_view_says_what_it_needs():
    with pytest.raises(StanceError, match="spacy download"):
        Verdicts(Corpus(frame(["dam"], language="tlh")), DAM, "cotraining/dependencies")


PIECES = ["dam", "#BuildIt", "#SaveTheRiver", "not", "good", "核電", "?", ". ", "\n", "@ann", "\u0301", "http://a.b"]


@settings(max_examples=25)
@given(
    st.lists(st.none() | st.text(max_size=5) | st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join), max_size=4)
)
def test_every_method_gives_any_posts_finite_scores(texts):
    corpus = Corpus(frame(texts))
    for method in WITHOUT_PARSER:
        scores = WITHOUT_PARSER[method](corpus, DAM)
        assert scores.shape == (len(texts),)
        assert np.isfinite(scores).all()
    verdicts, everything = Verdicts(corpus, DAM), np.ones(len(texts), bool)
    for row in verdicts.pick_posts(1, everything, 5).itertuples():
        assert row.sentence in texts[row.row]
    assert (verdicts.pick_keyterms(-1, everything, 5)["leaning"] < 0).all()
