"""The day's candidates for evidence: copies folded, and never more than `settle` can read closely."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from stance_tasks.evidence.seeds import list_text_seeds
from stance_tasks.evidence.shortlist import find_originals, interleave
from stance_tasks.keys import look_up
from stance_tasks.opinion.seeds import bearing, list_seeds
from stance_tasks.pipeline.day import Day, Step
from stance_tasks.pipeline.steps.assemble import ASSEMBLE
from stance_tasks.pipeline.steps.classify import CLASSIFY
from stance_tasks.pipeline.steps.rank import RANK, load_ranks
from stance_tasks.pipeline.steps.text import FIND_TOPICS, PREPROCESS, SCORE
from stance_tasks.store.outputs import Output
from stance_tasks.text.matching import TermFinder

SHORTLIST_POSTS = 50_000
_COLUMNS = ["post", "platform", "id", "account", "unit", "time", "text", "url", "likes", "shares", "comments"]


def shortlist(day: Day) -> Output:
    """The most promising posts come first, so the head of the frame is a smaller shortlist."""
    posts, texts, scores = day.frame("posts", [*_COLUMNS, "context"]), day.frame("texts"), day.frame("scores")
    posts = posts.assign(language=texts["language"], tone=scores["positive"] - scores["negative"])
    posts = posts.join([day.frame("topics").add_prefix("named/"), day.frame("stances").add_prefix("classified/")])
    posts = posts[~posts.pop("context") & posts["language"].isin(day.study.languages)]
    tokens = day.tokens().take(posts.index.to_numpy())
    originals = find_originals(tokens, posts["time"].to_numpy("datetime64[us]"))
    rows, copies = np.unique(originals[originals >= 0], return_counts=True)
    posts = posts.iloc[rows].assign(copies=copies)
    posts = posts.join(_side_seed_accounts(day, posts["account"]).add_prefix("side/"))
    best = interleave(_list_merits(day, posts, TermFinder(tokens.take(rows))), len(posts), SHORTLIST_POSTS)
    return Output({"shortlist": posts.iloc[best].reset_index(drop=True)})


def _side_seed_accounts(day: Day, authors: pd.Series) -> pd.DataFrame:
    """A column per topic: the side of the posts whose author is a seed, else 0."""
    sides = pd.DataFrame(0, authors.index, list(day.study.topics))
    if seeds := [seed for seed in list_seeds(day.study) if seed.is_account]:
        accounts = day.frame("accounts")
        for seed in seeds:
            bearings = [bearing(day.study, topic, seed.topic, seed.sign) for topic in sides]
            sides += np.outer(authors.isin(seed.find_accounts(accounts)), bearings)
    return sides.clip(-1, 1)


def _list_merits(day: Day, posts: pd.DataFrame, finder: TermFinder) -> Iterator[np.ndarray]:
    """Each side of each topic has queues of its own, so that the majority cannot crowd out the minority."""
    influence = look_up(posts["post"], load_ranks(day, "post")) * posts["copies"].to_numpy()
    for name, topic in day.study.topics.items():
        named = posts[f"named/{name}"].to_numpy()
        yield influence * named
        for side in (1, -1):
            yield finder.posts_with(list_text_seeds(topic, side))
            yield side * posts[f"side/{name}"].to_numpy()
            for signal in ("tone", f"classified/{name}"):
                if signal in posts:
                    yield side * named * posts[signal].to_numpy(float, na_value=0.0)


SHORTLIST = Step(
    "shortlist",
    shortlist,
    needs=(ASSEMBLE, PREPROCESS, FIND_TOPICS, SCORE, CLASSIFY, RANK),
    settings=lambda day: (list_seeds(day.study), day.study.is_contest),
)
