"""The `transformers` extra, on a tiny model built here. Without the extra only its refusal is tested."""

import sys

import pytest

from stance_tasks.models.transformer import find_folder
from tests.models.made_up import FILLER, STANCES, TONES, labelled, write_table
from tests.support import busy_day, run, write_posts, write_study


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("base")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *FILLER, *TONES["positive"], *TONES["negative"]]
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return folder


def test_without_the_extra_the_error_says_how_to_get_it(stance, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    find_folder.cache_clear()
    file = write_table(tmp_path / "a.csv", labelled(TONES))
    assert ".[transformers]" in stance("score", file, "--model", f"{tmp_path}/", fails=True).error


def test_a_fine_tuned_folder_scores_a_study_in_another_language(base, db, stance, tmp_path):
    file = write_table(tmp_path / "a.tsv", labelled(TONES, 300))
    stance("train", "transformer", file, "--base", base, "--out", tmp_path / "tone", "--language", "es", "--epochs", 12)
    assert "is not empty" in stance("train", "transformer", file, "--base", base, "--out", base, fails=True).error
    posts = busy_day(maple=40, cedar=0, text="{} awful dreadful busway")
    write_posts(tmp_path / "posts.csv", [post | {"language": "es"} for post in posts])
    run(db, write_study(tmp_path, 'language = "es"\n[models]\nes = "./tone"'))
    assert db.rows("SELECT DISTINCT sentiment FROM results.posts") == [("negative",)]


def test_an_encoder_is_no_classifier(base, stance, tmp_path):
    file = write_table(tmp_path / "a.csv", labelled(TONES))
    assert "not a trained classifier" in stance("score", file, "--model", base, fails=True).error


def test_an_encoder_joins_the_ngrams(base, stance, tmp_path):
    file, out = write_table(tmp_path / "a.csv", labelled(STANCES, 20)), tmp_path / "a.safetensors"
    options = ("--architecture", "ngram", "--encoder", base, "--encoder", base, "--language", "any", "--out", out)
    assert "ngram+encoder" in stance("train", "classifier", file, "--name", "a", *options).out
