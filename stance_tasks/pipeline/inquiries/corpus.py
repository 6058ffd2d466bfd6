"""A study's collected posts, as texts to train on."""

import pandas as pd
import pyarrow as pa

from stance_tasks.errors import StanceError
from stance_tasks.store.database import Database
from stance_tasks.study import Study
from stance_tasks.text.language import identify_languages

_SCHEMA = pa.schema([(name, pa.large_string()) for name in ("platform", "id", "language", "text")])


def _read_posts(db: Database, study: Study) -> pd.DataFrame:
    posts = db.read_frame(
        "SELECT DISTINCT ON (platform, id) platform, id, language, text"
        " FROM work.records JOIN work.batches USING (batch)"
        " WHERE study = %s AND repost_of IS NULL AND text <> '' ORDER BY platform, id, context, seen_at DESC, text",
        [study.name],
        _SCHEMA,
    )
    if posts.empty:
        raise StanceError(f"Study {study.name} holds no posts. `stance run` collects them.")
    return posts


def read_corpus(db: Database, study: Study, language: str) -> pd.Series:
    """The study's distinct texts in one language."""
    posts = _read_posts(db, study).drop_duplicates("text")
    texts = posts["text"][identify_languages(posts["text"], study.languages, posts["language"]) == language]
    if texts.empty:
        raise StanceError(f'Study {study.name} holds no posts in "{language}".')
    return texts.reset_index(drop=True)


def look_up_texts(db: Database, study: Study, ids: pd.Series) -> pd.Series:
    """The text of each `id` or `platform:id`, or a missing value."""
    posts, ids = _read_posts(db, study), ids.str.strip()
    keys = pd.concat([posts["id"], posts["platform"] + ":" + posts["id"]])
    texts = pd.concat([posts["text"]] * 2).set_axis(keys)
    if ambiguous := set(ids) & set(keys[keys.duplicated()]):
        raise StanceError(f'The id "{min(ambiguous)}" names posts on several platforms. Write it as platform:id.')
    return ids.map(texts[~texts.index.duplicated()])
