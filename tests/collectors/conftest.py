import io
import socket
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from stance_tasks.pipeline.collecting.collect import collect
from stance_tasks.sources.platforms import client
from stance_tasks.store import batches
from stance_tasks.store.database import Database
from stance_tasks.study import load_study
from tests.collectors.servers import APP_SECRET, LOGIN, MIDNIGHT, SERVERS, TOKEN, Server
from tests.support import TOPICS


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """No test may reach a platform, whatever goes wrong."""
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *rest, **more):
        assert host == "127.0.0.1", f"a test tried to reach {host}"
        return resolve(host, *rest, **more)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    monkeypatch.setenv("no_proxy", "*")


@dataclass
class Clock:
    now: datetime

    def sleep(self, seconds):
        self.now += timedelta(seconds=max(seconds, 0))


@pytest.fixture
def clock(monkeypatch):
    """The collectors' time, from the morning after 4 March 2024 on. Sleeping only moves it."""
    clock = Clock(MIDNIGHT + timedelta(1, hours=6))
    monkeypatch.setattr(client, "now", lambda: clock.now)
    monkeypatch.setattr(client, "sleep", clock.sleep)
    return clock


@dataclass
class Site:
    """A study with one source, and the server that it collects from. Days count from 4 March."""

    db: Database
    kind: str
    server: Server
    file: Path

    def configure(self, settings="", topics=TOPICS, end="2024-03-04", top=""):
        needed = {"facebook": 'pages = ["news"]', "mastodon": f'server = "{self.server.url}"'}.get(self.kind, "")
        self.file.write_text(
            f'name = "test"\nstart = 2024-03-04\nend = {end}\n{top}\n{topics}\n'
            f'[[sources]]\nkind = "{self.kind}"\n{needed}\n{settings}\n'
        )
        self.study = load_study(self.file)

    def collect(self, *days, **options):
        dates = [date(2024, 3, 4) + timedelta(day) for day in days or [0]]
        return collect(self.db, self.study, self.study.sources[0], dates, **options)

    def intake(self, day=0):
        [[intake]] = batches.list_intakes(self.db, self.study, [date(2024, 3, 4) + timedelta(day)]).values()
        assert batches.count_unaccounted(self.db, intake.batches) == 0
        return intake

    def records(self, where="repost_of IS NULL"):
        return self.db.rows(f"SELECT * FROM work.records WHERE NOT context AND {where} ORDER BY time, id")


@pytest.fixture
def site(db, clock, tmp_path, monkeypatch):
    servers = []

    def open_site(kind, posts, settings="", **study):
        servers.append(server := SERVERS[kind](clock))
        server.posts = list(posts)
        for part, value in {"PASSWORD": TOKEN, "LOGIN": LOGIN, "APP_SECRET": APP_SECRET, "HOST": server.url}.items():
            monkeypatch.setenv(f"STANCE_{kind.upper()}_DEFAULT_{part}", value)
        opened = Site(db, kind, server, tmp_path / "test.toml")
        opened.configure(settings, **study)
        return opened

    yield open_site
    for server in servers:
        server.close()
        assert server.faults == []


@pytest.fixture
def find_traces(db):
    """Gives the tables and frames, whichever there are, that hold one of some texts."""

    def find(*texts):
        tables = db.rows(
            "SELECT schemaname || '.' || tablename AS name FROM pg_tables"
            " WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"
        )
        contents = [
            (it.name, db.value(f"SELECT string_agg(it::text, ' ') FROM {it.name} AS it") or "") for it in tables
        ]
        for frame in db.rows("SELECT name, parquet FROM work.frames"):
            contents.append((f"frame {frame.name}", str(pq.read_table(io.BytesIO(frame.parquet)).to_pydict())))
        return {place for place, content in contents for text in texts if text.lower() in content.lower()}

    return find
