import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from stance_tasks.evidence.corpus import Corpus
from stance_tasks.evidence.picking import POSTS_AN_ACCOUNT, Verdicts
from stance_tasks.evidence.shortlist import find_originals, interleave
from stance_tasks.study import Topic
from stance_tasks.text.tokenizer import tokenize
from tests.evidence.debate import DAM, write_debate

BACKGROUND = write_debate(1, 60) + write_debate(-1, 60) + write_debate(0, 60)


def judge(texts, topic=DAM, background=BACKGROUND, **columns):
    """The verdicts on `texts`, which come first, and which posts those are."""
    posts = pd.concat([pd.DataFrame({"text": texts, **columns}), pd.DataFrame({"text": background}, dtype="str")])
    return Verdicts(Corpus(posts), topic), np.arange(len(posts)) < len(texts)


def sides(texts, **more):
    return list(np.sign(judge(texts, **more)[0].scores[: len(texts)]))


def test_a_coined_hashtag_takes_the_side_that_uses_it():
    for side in (1, -1):
        background = BACKGROUND + write_debate(side, 25, coined="#Zorp zorp")
        assert sides(["#Zorp", "zorp the dam"], background=background) == [side, side]
        verdicts, _ = judge([], background=background)
        assert "#Zorp" in list(verdicts.pick_keyterms(side, np.ones(len(background), bool), 10)["term"])
    assert sides(["#Zorp"]) == [0]


def test_a_minority_of_one_in_eighty_heads_its_list_without_seeds():
    texts = write_debate(-1, 5, False) + write_debate(1, 250, False) + write_debate(0, 145)
    verdicts, among = judge(texts, background=write_debate(1, 800) + write_debate(-1, 10))
    assert sorted(verdicts.pick_posts(-1, among, 5)["row"]) == [0, 1, 2, 3, 4]


def test_neutral_and_off_topic_posts_are_no_evidence():
    assert sides([*write_debate(0, 3, seed=1), "What a wonderful lunch, I love it"]) == [0] * 4


def test_a_negated_slogan_or_both_slogans_say_nothing():
    assert sides(["not #BuildIt", "#BuildIt #SaveTheRiver", "#BuildIt"], background=[]) == [0, 0, 1]


def test_a_thing_is_turned_by_its_comment_and_a_verdict_is_not():
    topic = Topic(keywords=["dam"], favor=["turbines"], against=["disaster"])
    texts = [
        "turbines",
        "turbines are horrible, evil, disgusting, awful things",
        "a horrible, evil, disgusting disaster",
    ]
    scores = [judge([text], topic, [])[0].scores[0] for text in texts]
    assert scores[0] > 0 >= scores[1]
    assert scores[2] < 0


def test_without_seeds_the_basis_is_tone():
    verdicts, _ = judge(["I love the wonderful dam", "I hate the awful dam"], Topic(keywords=["dam"]), [])
    assert (list(np.sign(verdicts.scores)), verdicts.basis) == ([1, -1], "tone")


def test_a_classifier_outweighs_the_seeds():
    verdicts, _ = judge(["The dam? Sure, #BuildIt, and drown us all"], classified=[-0.9])
    assert (np.sign(verdicts.scores[0]), verdicts.basis) == (-1, "labels")


def test_an_authors_side_ranks_a_post_but_does_not_make_it_evidence():
    texts = ["dam salmon otters", "dam salmon otters", *write_debate(0, 1, seed=1)]
    scores = judge(texts, account_side=[0, -1, -1])[0].scores
    assert scores[1] < scores[0] < scores[2] == 0


def test_a_dissenting_post_on_the_majoritys_page_is_found():
    texts = ["dam salmon otters #SaveTheRiver", *write_debate(1, 40, seed=1)]
    assert sides(texts, account="facebook:1", unit="post")[0] == -1


def test_the_deciding_sentence():
    text = "Mr. Oak spoke at noon. He wants the dam, so #BuildIt now! Lunch followed."
    verdicts, among = judge([text])
    assert list(verdicts.pick_posts(1, among, 5)["sentence"]) == ["He wants the dam, so #BuildIt now!"]


def test_near_duplicates_fold_within_their_side_and_are_counted():
    text = "Our valley has waited forty years for this dam and we will wait no longer {}"
    texts = [text.format(end) for end in ("#BuildIt", "#BuildIt folks", "@ann #BuildIt!!", "#SaveTheRiver")]
    verdicts, among = judge([*texts, "Turbines mean jobs #BuildIt"], copies=[3, 1, 1, 1, 1])
    assert sorted(verdicts.pick_posts(1, among, 5)["copies"]) == [1, 5]
    assert list(verdicts.pick_posts(-1, among, 5)["row"]) == [3]


def test_no_account_fills_a_list_but_a_page_may():
    for unit, shown in (("account", POSTS_AN_ACCOUNT), ("post", 8)):
        verdicts, among = judge(write_debate(1, 8, seed=1), account="x:ann", unit=unit)
        assert len(verdicts.pick_posts(1, among, 20)) == shown


def test_copies_point_to_the_earliest():
    texts = ["RT @ann: 擁核 Now! https://a.b/c", "拥核 now", "拥核 never", "https://a.b/c"]
    assert list(find_originals(tokenize(texts), np.array([2, 1, 0, 0]))) == [1, 1, 2, -1]


@given(st.integers(0, 300), st.integers(0, 5), st.integers(0, 400))
def test_a_shortlist_keeps_a_rare_side_whole(common, rare, limit):
    is_rare = np.arange(common + rare) >= common
    chosen = interleave([~is_rare, is_rare], common + rare, limit)
    assert len(set(chosen)) == min(limit, common + rare)
    assert is_rare[chosen].sum() >= min(rare, limit // 3)
