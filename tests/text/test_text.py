import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_tasks.study import Topic
from stance_tasks.text.language import identify_languages
from stance_tasks.text.matching import match_topics
from stance_tasks.text.subjectivity import score_polarity
from stance_tasks.text.tokenizer import cut, tokenize
from stance_tasks.text.tokens import Tokens
from stance_tasks.text.words import all_words, content_words, paper_words

POST = "@Ann I don’t LOVE it :( #NeverTrump https://t.co/x9 soooo 42😀"


def test_tokens_keep_tags_negations_and_emoji():
    assert list(tokenize([POST]).to_lists()) == [
        ["@Ann", "i", "don't", "love", "it", ":(", "#NeverTrump", "soooo", "42", "😀"]
    ]


def test_the_papers_readings_drop_hashtags_emoticons_and_stop_words_but_no_negation():
    assert list(tokenize([POST]).flat_map(content_words).to_lists()) == [["don't", "love", "soooo"]]
    assert tokenize([POST]).flat_map(paper_words).join()[0] == "@ i don't love soo"


def test_the_full_reading_hides_who_was_mentioned():
    assert tokenize([POST]).flat_map(all_words).join()[0] == "@ i don't love it :( # never trump soo 0 😀"


@given(st.lists(st.lists(st.sampled_from(["a", "bb", "ccc", "é"]), max_size=5), max_size=6))
def test_array_operations_equal_list_operations(posts):
    tokens = Tokens.split([" " + "  ".join(post) for post in posts])
    assert list(tokens.flat_map(lambda word: list(word[1:])).to_lists()) == [
        [c for w in post for c in w[1:]] for post in posts
    ]
    assert list(tokens.total(len)) == [len("".join(post)) for post in posts]
    assert list(tokens.take(np.arange(len(posts))[::-1]).to_lists()) == posts[::-1]
    assert list(tokens.number_copies()) == list(pd.factorize(pd.Series(map(" ".join, posts), dtype="str"))[0])


@given(st.lists(st.text(), max_size=5))
def test_any_text_survives_being_stored_as_tokens(texts):
    tokens = tokenize(texts)
    assert list(Tokens.split(tokens.join()).lengths) == list(tokens.lengths)
    assert len(tokens.flat_map(all_words)) == len(texts)


@pytest.mark.parametrize(
    ("keyword", "text", "named"),
    [
        ("trump", "Trump's rally", True),
        ("trump", "#NeverTrump", True),
        ("trump", "#nevertrump", True),
        ("trump", "#trump2016", True),
        ("trump", "thanks @realDonaldTrump", True),
        ("trump", "a trumpet solo #trumpet", False),
        ("trump", "see https://example.org/trump", False),
        ("miliband", "#votemiliband", True),
        ("sanders", "#sanderson", False),
        ("eu", "#museum", False),
        ("ted cruz", "Ted  Cruz wins", True),
        ("ted cruz", "#TedCruz", True),
        ("ted cruz", "cruz and ted", False),
        ("#maga", "maga", False),
        ("#maga", "#MAGA!", True),
        ("cataluña", "CATALUNA", True),
        ("核電", "我反對核電廠", True),
        ("核電", "核能發電", False),
    ],
)
def test_keywords(keyword, text, named):
    assert match_topics(tokenize([text]), {"topic": Topic(keywords=[keyword])})["topic"][0] == named


def test_a_phrase_does_not_run_across_posts():
    assert not match_topics(tokenize(["ted", "cruz"]), {"topic": Topic(keywords=["ted cruz"])})["topic"].any()


def test_exclude_removes_false_hits():
    texts = ["a trump card", "Trump plays his trump card", "trump in bridge", "Trump speaks"]
    topic = Topic(keywords=["trump"], exclude=["trump card", "bridge"])
    assert list(match_topics(tokenize(texts), {"topic": topic})["topic"]) == [False, True, False, True]


def test_polarity_takes_hashtags_first_then_content():
    lexicon = {"good": 2.0, "bad": -2.0, "awful": -3.0}
    texts = ["awful awful #GoodDay", "good awful #good #bad", "good #day", "good bad", "plain"]
    assert list(score_polarity(tokenize(texts), lexicon)) == [1, -1, 1, 0, 0]


def test_languages_come_from_tags_or_else_from_the_text():
    spanish = "No pienso votar a ese partido porque siempre nos miente"
    texts = pd.Series([spanish, spanish, "We will not vote for that party again", "#Maple", "ok"])
    tags = pd.Series([None, "und", None, None, "zh-TW"], dtype="str")
    assert list(identify_languages(texts, ["en"], tags)) == ["es", "es", "en", "en", "zh"]


@given(st.from_regex(r"[#@]?[aBn_3]{0,4}[.,!?:']{0,2}", fullmatch=True))
def test_the_shortcut_for_plain_pieces_agrees_with_the_pattern(piece):
    assert cut(piece) == cut(piece + "\u200b")  # a zero-width space is no token, and no ASCII
