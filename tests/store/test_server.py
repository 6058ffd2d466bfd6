import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from stance_tasks.errors import StanceError
from stance_tasks.store import binaries
from stance_tasks.store.database import Database
from stance_tasks.store.server import PrivateServer


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / ("a long name with spaces " * 5)
    folder.mkdir(mode=0o700)
    monkeypatch.setenv("STANCE_HOME", str(folder))
    yield folder
    PrivateServer(folder).stop()


def test_commands_that_start_at_once_share_one_private_and_durable_server(home):
    query = "SELECT pg_postmaster_start_time(), current_setting('fsync'), count(*) FROM results.coverage"
    commands = [
        subprocess.Popen([sys.executable, "-m", "stance_tasks", "sql", query], stdout=subprocess.PIPE) for _ in range(3)
    ]
    [answer] = {command.communicate()[0] for command in commands}
    assert answer.endswith(b",on,0\n")
    postmaster = psutil.Process(int((home / "postgres/postmaster.pid").read_text().split()[0]))
    assert postmaster.uids().real != 0
    assert (home / "postgres").stat().st_mode & 0o077 == 0
    with closing(Database(PrivateServer().url("stance"))) as db:
        assert db.value("SHOW listen_addresses") == ""


def test_data_outlives_a_crash(home):
    server = PrivateServer()
    with closing(Database(server.start("kept"))) as db:
        db.execute("CREATE TABLE kept AS SELECT 42")
    server._run(home / "postgres", "pg_ctl", "stop", "--mode=immediate")
    with closing(Database(server.start("kept"))) as db:
        assert db.value("TABLE kept") == 42


def test_it_installs_postgres_where_there_is_none(home, monkeypatch):
    monkeypatch.setattr(binaries, "_USUAL_PLACES", ())
    monkeypatch.setenv("PATH", "")
    with closing(Database(PrivateServer().start("stance"))) as db:
        assert "conda" in db.value("SELECT version()")


def test_an_unreachable_database_is_explained_without_its_password(tmp_path):
    for url in (f"postgresql://me:hunter2@/db?host={tmp_path}", "postgres//me:hunter2@host"):
        with pytest.raises(StanceError) as error:
            Database(url)
        assert "hunter2" not in str(error.value)
