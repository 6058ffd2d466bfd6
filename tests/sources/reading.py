"""Reads a file as a study would, without a database."""

from collections import Counter

import pandas as pd

from stance_tasks.sources.files import read_file
from stance_tasks.sources.linking import find_originals, separate_posts, unify_accounts
from stance_tasks.sources.records import Chunk, find_best
from stance_tasks.study.sources import FileSource


def read(path, zone="UTC", **settings):
    """The whole file as one chunk, whose counts must reconcile."""
    chunks = list(read_file(path, FileSource(kind="files", path=path.name, **settings), zone))
    whole = Chunk(
        pd.concat([chunk.records for chunk in chunks], ignore_index=True),
        sum(chunk.read for chunk in chunks),
        [rejection for chunk in chunks for rejection in chunk.rejected],
        sum((chunk.skipped for chunk in chunks), Counter()),
        [post for chunk in chunks for post in chunk.deleted],
        list(dict.fromkeys(warning for chunk in chunks for warning in chunk.warnings)),
    )
    assert whole.read == len(own(whole)) + len(whole.rejected) + whole.skipped.total()
    return whole


def own(chunk):
    return chunk.records[~chunk.records["context"]].reset_index(drop=True)


def link(*chunks):
    """The records as one day holds them, by id."""
    records = pd.concat([chunk.records for chunk in chunks], ignore_index=True).astype({"context": bool})
    records = separate_posts(unify_accounts(records))
    linked = find_originals(records[find_best(records, ["platform", "id"])].reset_index(drop=True))
    return linked.set_index("id").sort_index()


def values(frame, *columns):
    return [tuple(None if pd.isna(value) else value for value in row) for row in frame[list(columns)].to_numpy()]
