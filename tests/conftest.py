import os
import uuid
from dataclasses import dataclass

import hypothesis
import pytest

from stance_tasks.cli import main
from stance_tasks.store.connecting import open_database
from stance_tasks.store.server import PrivateServer

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """No test may reach the developer's own database or Airflow."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AIRFLOW", "STANCE_"))]:
            patch.delenv(name)
        patch.setenv("STANCE_HOME", str(home))
        patch.setenv("AIRFLOW_HOME", str(home / "imported-airflow"))
        yield home
        PrivateServer(home).stop()


@pytest.fixture(scope="session")
def new_database(private_home):
    """Makes empty, migrated databases on a real Postgres and returns their URLs."""
    server = PrivateServer(private_home)
    with open_database(server.start("template")) as template:
        # Flushing a database per test would make the server's shutdown time out.
        template.execute("ALTER SYSTEM SET fsync = off")
        template.execute("SELECT pg_reload_conf()")

    def create():
        name = f"test_{uuid.uuid4().hex}"
        with open_database(server.start("stance")) as admin:
            admin.execute(f"CREATE DATABASE {name} TEMPLATE template")
        return server.url(name)

    return create


@pytest.fixture
def db(new_database, monkeypatch):
    """An empty database, which commands use too."""
    monkeypatch.setenv("STANCE_DATABASE_URL", new_database())
    with open_database() as database:
        yield database


@dataclass
class Finished:
    code: int
    out: str
    error: str


@pytest.fixture
def stance(capsys):
    """Runs a command in this process. It must succeed unless `fails=True`."""

    def run(*arguments, fails=False):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        out, error = capsys.readouterr()
        code = ended.value.code or 0
        finished = Finished(1, out, error + code) if isinstance(code, str) else Finished(code, out, error)
        assert bool(finished.code) == fails, finished
        return finished

    return run
