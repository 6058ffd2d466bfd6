"""Builders for made-up posts, archives and studies."""

import csv
import gzip
import json
import shutil
import socket
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from stance_tasks.pipeline.study_run import run_study
from stance_tasks.study import load_study

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not in ../shared/data")

GOOD = "I love {}, what a wonderful and brilliant plan"
BAD = "I hate {}, what a terrible and disgusting liar"
FIELDS = ["id", "author", "time", "text", "language", "repost_of", "quote_of", "reply_to"]
TOPICS = '[topics.maple]\nkeywords = ["maple"]\n[topics.cedar]\nkeywords = ["cedar"]'


def post(id, author, time, text, **more):
    return {"id": id, "author": author, "time": time, "text": text, "language": "en"} | more


def busy_day(day="2024-03-04", maple=30, cedar=10, text=GOOD):
    """One post each by `maple + cedar` accounts, with both topics spread over the whole day."""
    start = datetime.fromisoformat(day).replace(tzinfo=UTC)
    return [
        post(
            f"{day}-{topic}{n}",
            f"{topic}{n}",
            (start + timedelta(days=(n + 0.5) / count)).isoformat(),
            text.format(topic),
        )
        for topic, count in (("maple", maple), ("cedar", cedar))
        for n in range(count)
    ]


def tweet(id, author, text="", time="2024-03-04T12:00:00+00:00", **more):
    """A Twitter v1.1 object."""
    user = {"id_str": f"id-{author}", "screen_name": author, "followers_count": 5, "verified": False}
    created = f"{datetime.fromisoformat(time):%a %b %d %H:%M:%S %z %Y}"
    return {"id_str": str(id), "created_at": created, "text": text, "lang": "en", "user": user} | more


def write_posts(path, posts):
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(dict.fromkeys([*FIELDS, *(field for row in posts for field in row)])))
        writer.writeheader()
        writer.writerows(posts)
    return path


def write_lines(path, lines):
    data = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines).encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def write_study(
    folder, settings="", start="2024-03-04", end="2024-03-04", topics=TOPICS, path="*.csv", source="", name="test"
):
    file = folder / f"{name}.toml"
    file.write_text(
        f'name = "{name}"\nstart = {start}\n{f"end = {end}" if end else ""}\n{settings}\n{topics}\n'
        f'[[sources]]\nkind = "files"\npath = "{path}"\n{source}\n',
        encoding="utf-8",
    )
    return file


def copy_example(name, folder):
    """One of `studies/`, with the public data where it looks for it."""
    if not (folder / "data").exists():
        (folder / "data").symlink_to(DATA)
    return Path(shutil.copy(ROOT / "studies" / f"{name}.toml", folder))


def run(db, study_file):
    study = load_study(study_file)
    return run_study(db, study, study.days())


def dump_results(db):
    """Every row of every view that analysts see."""
    views = [row[0] for row in db.rows("SELECT viewname FROM pg_views WHERE schemaname = 'results' ORDER BY 1")]
    return {view: sorted(row[0] for row in db.rows(f"SELECT it::text FROM results.{view} AS it")) for view in views}


def one(db, query, parameters=None):
    [row] = db.rows(query, parameters)
    return row


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
