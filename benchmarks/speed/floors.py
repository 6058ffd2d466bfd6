"""Times the work that no implementation could skip, on the first day of a week that has run, times seven.

    python benchmarks/speed/floors.py STUDY DATABASE_URL

Everything runs on one thread. Prints seconds as JSON.
"""

import io
import json
import sys
import time
from pathlib import Path

import msgspec
import numpy as np
from isal import igzip
from threadpoolctl import threadpool_limits

from stance_tasks.models.lstm import LstmModel
from stance_tasks.models.sentiment import find_subjective
from stance_tasks.pipeline.models import load_starter
from stance_tasks.pipeline.settling.settlement import list_published
from stance_tasks.store.database import Database
from stance_tasks.study import load_study


class Nothing(msgspec.Struct):
    """Decoding into it only checks that the bytes are JSON."""


def clock(work, *arguments):
    began = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - began, result


def time_reading(path):
    unpacking = scanning = 0.0
    with igzip.open(path) as stream:
        while (read := clock(lambda: stream.read(2**20) + stream.readline()))[1]:
            unpacking += read[0]
            scanning += clock(msgspec.json.Decoder(Nothing).decode_lines, read[1])[0]
    return {"decompression": unpacking, "scanning the JSON": scanning}


def time_copying(db, table, condition):
    rows, cursor = io.BytesIO(), db.connection.cursor()
    reading = clock(cursor.copy_expert, f"COPY (SELECT * FROM {table} WHERE {condition}) TO STDOUT (FORMAT csv)", rows)
    rows.seek(0)
    cursor.execute(f"CREATE TABLE floor (LIKE {table} INCLUDING INDEXES)")
    writing = clock(cursor.copy_expert, "COPY floor FROM STDIN (FORMAT csv)", rows, 2**20)
    cursor.execute("DROP TABLE floor")
    return {f"COPY into {table}": writing[0], f"COPY out of {table}": reading[0]}


def time_multiplying(tokens, model):
    """One multiplication by the recurrent weights for every word but a post's first."""
    lengths = model.encode(tokens.take(np.flatnonzero(find_subjective(tokens, model, None)))).lengths
    weights = model.weights["recurrent_weights"].astype(np.float32)
    states = np.ones((512, len(weights)), np.float32)
    gates = states @ weights
    with threadpool_limits(1):
        seconds = min(clock(np.matmul, states, weights, gates)[0] for _ in range(200))
    return seconds * (lengths - 1).clip(0).sum() / len(states)


def main(study_file, url):
    study, db = load_study(Path(study_file)), Database(url)
    tokens = list_published(db, study)[0].tokens()
    paper = LstmModel.from_bytes((study.folder / "paper.safetensors").read_bytes())
    floors = time_reading(min(study.folder.glob("*.gz")))
    floors |= time_copying(db, "work.records", f"seen_at::date = '{study.start}'")
    floors |= time_copying(db, "published.posts", f"day = '{study.start}'")
    floors["the paper's LSTM"] = time_multiplying(tokens, paper)
    floors["the starter's LSTM"] = time_multiplying(tokens, load_starter())
    print(json.dumps({name: len(study.days()) * seconds for name, seconds in floors.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
