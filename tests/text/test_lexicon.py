import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stance_tasks.errors import StanceError
from stance_tasks.evidence.corpus import Corpus
from stance_tasks.sources import lexicons
from stance_tasks.sources.lexicons import NTUSD_FILES, fetch_ntusd, read_lexicon
from stance_tasks.study import Topic
from stance_tasks.text.chinese import segment
from stance_tasks.text.lexicon import CHINESE_NEGATIONS, Lexicon, load_english
from stance_tasks.text.matching import match_topics
from stance_tasks.text.sentences import split_sentences
from stance_tasks.text.tokenizer import tokenize
from tests.support import DATA, needs_data


def score(lexicon, *texts):
    corpus = Corpus(pd.DataFrame({"text": texts}), {"en": lexicon})
    return list(corpus.sum_posts(corpus.polarity))


@pytest.mark.parametrize("keyword", ["擁核", "拥核", "臺灣", "台湾", "什麼", "什么"])
def test_keywords_match_in_both_scripts(keyword):
    tokens = tokenize(["台灣為什麼擁核", "台湾为什么拥核", "今天下雨"])
    assert list(match_topics(tokens, {"topic": Topic(keywords=[keyword])})["topic"]) == [True, True, False]


def test_both_scripts_are_segmented_alike_and_keep_their_spelling():
    words, starts = segment(tokenize(["我們反對核電 NOW", "我们反对核电"]))
    assert list(words.to_lists()) == [["我們", "反對", "核電", "now"], ["我们", "反对", "核电"]]
    assert list(starts) == [0, 2, 4, 6, 7, 9, 11]
    words, starts = segment(tokenize(["no more", "反對", "it"]))
    assert (list(words.to_lists()), list(starts)) == ([["no", "more"], ["反對"], ["it"]], [0, 1, 2, 4])


@given(st.lists(st.text("反核電电𠀀ab 1,。あ😀"), max_size=4))
def test_segmenting_loses_nothing(texts):
    tokens = tokenize(texts)
    assert list(map("".join, segment(tokens)[0].to_lists())) == list(map("".join, tokens.to_lists()))


def test_sentences():
    texts = ['Title\nMr. Oak of the U.S. Senate said "no." See a.b/c?d=1! Ok', None, "好。真的嗎?「是！」對"]
    sentences, posts = split_sentences(pd.Series(texts, dtype="str"))
    english = ["Title", 'Mr. Oak of the U.S. Senate said "no."', "See a.b/c?d=1!", "Ok"]
    assert list(sentences) == [*english, "", "好。", "真的嗎?", "「是！」", "對"]
    assert list(posts) == [0, 0, 0, 0, 1, 2, 2, 2, 2]


def test_trailing_tags_and_links_stay_with_their_sentence():
    sentences, _ = split_sentences(
        pd.Series(["Thank you! #Dam @ann. #Dams are good. Read it. dam.org/a", "Title\n#Dam"])
    )
    assert list(sentences) == ["Thank you! #Dam @ann.", "#Dams are good.", "Read it. dam.org/a", "Title", "#Dam"]
    assert tokenize(sentences).join()[2] == "read it ."


def test_negation_reaches_three_words_within_its_clause():
    texts = ["good", "not good", "isn’t all that good", "not a b c good", "no, good", "never not good"]
    assert score(load_english(), *texts) == [1.9, -1.9, -1.9, 1.9, 1.9, 1.9]


def test_the_longest_phrase_wins_and_keeps_its_own_negation():
    lexicon = Lexicon({"mal": -2, "no está mal": 1, "bueno": 2}, ["no"])
    assert score(lexicon, "Mal", "no esta mal", "no está mal bueno", "no bueno") == [-2, 1, 3, -2]


def test_an_unlisted_chinese_word_is_scored_from_its_characters():
    lexicon = Lexicon({"美好": 2, "優美": 2, "惡劣": -2, "邪惡": -2}, CHINESE_NEGATIONS.split())
    listed, kin, other, negated, unknown = score(lexicon, "优美", "美麗", "罪恶", "不美麗", "桌子")
    assert listed == 2 > kin > unknown == 0 > other
    assert negated < 0


def test_a_users_lexicon_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "es.csv"
    path.write_bytes(
        "My words\r\nWord;Score\r\nfantástico;2,5\r\n;\r\nmalo;Negative\r\nno;negation\r\n".encode("cp1252")
    )
    assert score(read_lexicon(path, "es"), "fantástico", "no es malo") == [2.5, 2]
    path.write_text("word,score\nbueno,1\nmalo,awful\n")
    with pytest.raises(StanceError, match='line 3: "awful" is not a number'):
        read_lexicon(path, "es")
    with pytest.raises(StanceError, match="does not hold NTUSD"):
        read_lexicon(tmp_path, "zh")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """A local server in the place of NTUSD's repository, with two words in its lists."""
    folder = tmp_path / "served"
    folder.mkdir()
    files = dict(zip(NTUSD_FILES, ("安全\r\n".encode("cp950"), "危險\r\n".encode("cp950")), strict=True))
    for name, data in files.items():
        (folder / name).write_bytes(data)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(lexicons, "NTUSD_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(lexicons, "NTUSD_FILES", {name: hashlib.sha256(files[name]).hexdigest() for name in files})
        monkeypatch.setenv("STANCE_HOME", str(tmp_path / "home"))
        yield folder
        server.shutdown()


def test_ntusd_is_downloaded_once(repository):
    fetch_ntusd()
    for file in repository.iterdir():
        file.unlink()
    assert score(read_lexicon(fetch_ntusd(), "zh"), "安全", "危险", "不安全") == [2, -2, -2]


def test_a_changed_download_is_refused(repository):
    next(repository.iterdir()).write_bytes(b"<html>")
    with pytest.raises(StanceError, match="name its folder"):
        fetch_ntusd()


@needs_data
def test_the_real_ntusd():
    praise, blame = score(read_lexicon(DATA / "lexicons" / "ntusd", "zh"), "非常優秀", "十分愚蠢")
    assert praise > 0 > blame
