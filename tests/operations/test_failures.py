"""Each kind of trouble gives one clear message and loses nothing."""

import shutil
import subprocess

import pytest

from stance_tasks.store.connecting import open_database
from stance_tasks.store.server import PrivateServer
from tests.support import busy_day, dump_results, write_posts, write_study


@pytest.fixture
def study_file(tmp_path):
    write_posts(tmp_path / "first.csv", busy_day())
    return write_study(tmp_path, end="2024-03-05")


@pytest.fixture
def own_server(tmp_path, monkeypatch):
    """A server that a test may break."""
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("STANCE_HOME", str(home))
    yield PrivateServer(home)
    PrivateServer(home).stop()


@pytest.fixture
def small_disk(own_server, tmp_path):
    home = tmp_path / "home"
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=120m", "tmpfs", home], capture_output=True).returncode:
        pytest.skip("filling a disk needs the right to mount one")
    yield home
    own_server.stop()
    subprocess.run(["umount", "--lazy", home], check=True)


def results():
    with open_database() as db:
        return dump_results(db)


def test_a_full_disk(small_disk, stance, study_file, tmp_path):
    stance("run", study_file)
    before = results()
    (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free))
    write_posts(tmp_path / "second.csv", busy_day("2024-03-05", maple=3000))
    [message] = stance("run", study_file, fails=True).error.splitlines()
    assert "disk is full" in message
    (small_disk / "ballast").unlink()
    assert results() == before
    assert "3,050 records read = 3,050 kept" in stance("run", study_file).out


def test_an_unreachable_database(stance, study_file, tmp_path, monkeypatch):
    monkeypatch.setenv("STANCE_DATABASE_URL", f"postgresql://me:hunter2@/votes?host={tmp_path}")
    [message] = stance("run", study_file, fails=True).error.splitlines()
    assert "Cannot reach Postgres" in message
    assert "hunter2" not in message


def test_a_wrong_password_and_then_the_right_one_of_a_user_with_few_rights(
    own_server, stance, study_file, tmp_path, monkeypatch
):
    url = own_server.start("managed")
    with open_database(own_server.start("stance")) as admin:
        admin.execute("CREATE USER plain PASSWORD 'right'; GRANT CREATE ON DATABASE managed TO plain")
    own_server.stop()
    (tmp_path / "home/postgres/pg_hba.conf").write_text("local all plain scram-sha-256\nlocal all all trust\n")
    own_server.start("managed")
    monkeypatch.setenv("STANCE_DATABASE_URL", url.replace("stance@", "plain:hunter2@"))
    [message] = stance("run", study_file, fails=True).error.splitlines()
    assert "refused the password" in message
    assert "hunter2" not in message
    monkeypatch.setenv("STANCE_DATABASE_URL", url.replace("stance@", "plain:right@"))
    assert "40 kept" in stance("run", study_file).out
    stance("backup", tmp_path / "managed.dump")


def test_a_missing_file(db, stance, study_file, tmp_path):
    stance("run", study_file)
    before = dump_results(db)
    (tmp_path / "first.csv").unlink()
    [message] = stance("run", study_file, fails=True).error.splitlines()
    assert 'No file matches "*.csv"' in message
    assert dump_results(db) == before
