"""docker-compose.yaml: checked by Compose itself, and its Airflow services run as local processes."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from datetime import date, timedelta
from pathlib import Path

import platformdirs
import psutil
import pytest

from stance_tasks.store.binaries import install_package
from stance_tasks.store.connecting import open_database
from stance_tasks.store.server import PrivateServer
from tests.support import ROOT, busy_day, dump_results, free_port, run, write_posts, write_study

PROGRAMS = platformdirs.user_cache_path("stance")


def compose_config(folder):
    command = [install_package("docker-compose", PROGRAMS) / "docker-compose", "--file", ROOT / "docker-compose.yaml"]
    return subprocess.run(
        [*command, "--project-directory", folder, "config", "--format", "json"], capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    subprocess.run(
        ["make", "--file", ROOT / "Makefile", ".env", f"PYTHON={sys.executable}"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    checked = compose_config(folder)
    assert checked.returncode == 0, checked.stderr
    return json.loads(checked.stdout.replace("$$", "$"))["services"]


def test_there_is_no_default_password(tmp_path):
    assert "missing a value" in compose_config(tmp_path).stderr


def test_ports_are_on_loopback_and_lasting_services_have_health_checks(services):
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["migrate"]


def stop(process):
    family = [process, *process.children(recursive=True)] if process.poll() is None else []
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


@pytest.fixture
def cluster(services, tmp_path, new_database):
    """The services' own commands and settings, with local addresses and a working folder each."""
    redis_port, api_port = free_port(), free_port()
    (tmp_path / "studies").mkdir()
    local = {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "STANCE_STUDIES": str(tmp_path / "studies"),
        "STANCE_DATABASE_URL": new_database(),
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": PrivateServer()
        .start(f"celery_{api_port}")
        .replace("://", "+psycopg2://"),
        "AIRFLOW__API__HOST": "127.0.0.1",
        "AIRFLOW__API__PORT": str(api_port),
    }
    addresses = {
        "redis:6379": f"127.0.0.1:{redis_port}",
        "api-server:8080": f"127.0.0.1:{api_port}",
        "/source": str(ROOT),
    }

    def environment(service, folder):
        settings = json.dumps(services[service]["environment"])
        for there, here in addresses.items():
            settings = settings.replace(there, here)
        return os.environ | json.loads(settings) | local | {"AIRFLOW_HOME": str(tmp_path / folder)}

    with ExitStack() as running:

        def start(service, folder, command=None):
            (tmp_path / folder).mkdir()
            log = running.enter_context((tmp_path / f"{folder}.log").open("w"))
            options = {"env": environment(service, folder), "cwd": tmp_path / folder, "stdout": log, "stderr": log}
            process = psutil.Popen(command or services[service]["command"], **options)
            running.callback(stop, process)
            return process

        password = services["redis"]["environment"]["REDISCLI_AUTH"]
        redis = install_package("redis-server", PROGRAMS) / "redis-server"
        start("redis", "redis", [redis, "--bind", "127.0.0.1", "--port", str(redis_port), "--requirepass", password])
        assert start("migrate", "migrate").wait() == 0
        for service in ("api-server", "scheduler", "dag-processor"):
            start(service, service)
        while not any(it.laddr.port == api_port and it.status == "LISTEN" for it in psutil.net_connections()):
            time.sleep(0.5)
        for worker in ("first", "second"):
            start("worker", worker, [*services["worker"]["command"], "--celery-hostname", f"{worker}@local"])
        yield environment("scheduler", "scheduler")


@pytest.mark.parametrize("days", [2, pytest.param(30, marks=pytest.mark.slow)])
def test_two_celery_workers_backfill_to_the_same_tables_as_a_run(cluster, db, tmp_path, days):
    dates = [date(2024, 3, 4) + timedelta(n) for n in range(days)]
    write_posts(tmp_path / "studies/posts.csv", [row for day in dates for row in busy_day(str(day), 30 + day.day)])
    study_file = write_study(tmp_path / "studies", end=dates[-1])
    subprocess.run(["stance", "backfill", study_file], env=cluster, check=True, timeout=240 + 30 * days)
    run(db, study_file)
    with open_database(cluster["STANCE_DATABASE_URL"]) as backfilled:
        assert dump_results(backfilled) == dump_results(db)
    assert all(list((tmp_path / worker / "logs").glob("dag_id=*")) for worker in ("first", "second"))
