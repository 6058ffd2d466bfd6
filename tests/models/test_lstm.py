import numpy as np
import pytest

from stance_tasks.errors import StanceError
from stance_tasks.models.archive import pack
from stance_tasks.models.loading import load_classifier
from stance_tasks.models.lstm import WEIGHTS, LstmModel
from stance_tasks.models.network import FIRST_WORD, Architecture, build_network
from stance_tasks.models.sentiment import STARTER_FILE, find_subjective, score_sentiment
from stance_tasks.pipeline.models import load_starter
from stance_tasks.text.tokenizer import tokenize
from tests.support import BAD, GOOD

WORDS = ["good", "bad", "rail", "tax", "plan"]


def random_model(architecture):
    random = np.random.default_rng(0)
    network = build_network(architecture, FIRST_WORD + len(WORDS), 16, 2)
    network.set_weights([random.normal(0, 0.4, weight.shape) for weight in network.get_weights()])
    weights = dict(zip(WEIGHTS, network.get_weights(), strict=True))
    return network, LstmModel(architecture, "en", ["negative", "positive"], WORDS, weights, {})


@pytest.mark.parametrize(
    "architecture", [Architecture(units=24), Architecture("paper", units=250, activation="softsign", pooling="last")]
)
def test_the_fast_pass_equals_keras(architecture):
    network, model = random_model(architecture)
    random = np.random.default_rng(1)
    posts = [random.integers(len(WORDS), size=length) for length in (3, 1, 9, 3, 20)]
    fast = LstmModel.from_bytes(model.to_bytes()).predict(
        model.encode(tokenize([" ".join(np.array(WORDS)[p]) for p in posts]))
    )
    plain = np.concatenate([network(post[None] + FIRST_WORD).numpy() for post in posts])
    assert np.abs(fast - plain).max() < 1e-5


def test_a_two_class_model_sees_only_what_the_lexicon_finds_subjective():
    _, model = random_model(Architecture(units=4))
    tokens = tokenize(["a good plan", "the rail plan", ""])
    scores = score_sentiment(tokens, find_subjective(tokens, model, None), model)
    assert list(scores.probabilities["neutral"]) == [0, 1, 1]


def test_the_starter_model_reads_plain_cases():
    tokens = tokenize([GOOD.format("Maple"), BAD.format("Maple"), "Maple speaks on rail fares at 7 pm"])
    assert list(score_sentiment(tokens, np.ones(3, bool), load_starter()).sentiment) == [1, -1, 0]


def test_the_starter_model_is_small_and_knows_no_handles():
    assert STARTER_FILE.stat().st_size <= 15e6
    assert [word for word in load_starter().vocabulary if "@" in word] == ["@"]


def test_a_model_with_a_part_missing_is_refused():
    with pytest.raises(StanceError, match="\"rail\" lacks its 'architecture'"):
        load_classifier("rail", pack({"kind": "lstm"}, {}))


def test_other_bytes_are_not_a_model():
    with pytest.raises(StanceError, match="not a stance model"):
        LstmModel.from_bytes(b"cos\nsystem\n")
