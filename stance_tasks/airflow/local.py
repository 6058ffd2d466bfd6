"""Airflow on this machine: on loopback only, with generated credentials and its metadata in the private Postgres."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time
import urllib.request
from base64 import urlsafe_b64encode
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock

from stance_tasks.errors import StanceError
from stance_tasks.paths import home, shipped
from stance_tasks.store.connecting import URL_VARIABLE, database_url
from stance_tasks.store.database import Database
from stance_tasks.store.server import PrivateServer

DEFAULT_PORT = 8080
# `airflow standalone` is not used, because its log servers listen on every address.
_COMPONENTS = {"api-server": [], "scheduler": ["--skip-serve-logs"], "dag-processor": []}
_START_TIMEOUT = 240


class LocalAirflow:
    def __init__(self, name: str = "airflow") -> None:
        self._name = name
        self.folder = home() / name
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._state_file = self.folder / "running.json"
        self.password_file = self.folder / "simple_auth_manager_passwords.json.generated"
        self.lock = FileLock(self.folder / "lock")

    def environment(self, studies: Path, port: int = DEFAULT_PORT) -> dict[str, str]:
        """What every Airflow process needs. Other AIRFLOW__ variables of the caller's still apply."""
        keys = self._load_keys()
        tuning = {
            "CORE__PARALLELISM": max(4, 2 * (os.cpu_count() or 1)),
            "CORE__DAGS_ARE_PAUSED_AT_CREATION": False,
            "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": 10,
            "SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": 0.2,
            # A task's slot stays taken for this long if its process ends just after its sockets close.
            "WORKERS__MIN_HEARTBEAT_INTERVAL": 1,
        }
        fixed = {
            "CORE__DAGS_FOLDER": shipped("dags"),
            "CORE__PLUGINS_FOLDER": shipped("plugins"),
            "CORE__LOAD_EXAMPLES": False,
            "CORE__FERNET_KEY": keys["fernet"],
            "CORE__EXECUTION_API_SERVER_URL": f"http://127.0.0.1:{port}/execution/",
            "DATABASE__SQL_ALCHEMY_CONN": self.metadata_url().replace("://", "+psycopg2://", 1),
            "API__HOST": "127.0.0.1",
            "API__PORT": port,
            "API__SECRET_KEY": keys["api"],
            "API_AUTH__JWT_SECRET": keys["jwt"],
        }
        ours = {"AIRFLOW_HOME": str(self.folder), "STANCE_STUDIES": str(studies), URL_VARIABLE: database_url()}
        return _as_variables(tuning) | dict(os.environ) | _as_variables(fixed) | ours

    def metadata_url(self) -> str:
        return PrivateServer().start(self._name)

    def _load_keys(self) -> dict[str, str]:
        path = self.folder / "keys.json"
        with self.lock:
            if not path.exists():
                keys = {name: secrets.token_urlsafe(64) for name in ("api", "jwt")}
                path.touch(0o600)
                path.write_text(json.dumps(keys | {"fernet": urlsafe_b64encode(secrets.token_bytes(32)).decode()}))
        return json.loads(path.read_text())

    def run(self, environment: dict[str, str], module: str, *arguments: str) -> None:
        """Run a Python module to its end, with its output in a log."""
        log = self.folder / "commands.log"
        with log.open("w") as output:
            command = [sys.executable, "-m", module, *arguments]
            result = subprocess.run(
                command, env=environment, cwd=self.folder, stdout=output, stderr=output, check=False
            )
        if result.returncode:
            # The first error is the cause. Airflow logs others as it shuts down.
            lines = log.read_text(errors="replace").strip().split("\n")
            cause = next((line for line in lines if re.match(r"[\w.]*(Error|Exception): ", line)), lines[-1])
            raise StanceError(f"Airflow failed: {cause}\nIts log is {log}.")

    def migrate(self, environment: dict[str, str]) -> None:
        done = self.folder / f"migrated-{version('apache-airflow')}"
        with closing(Database(self.metadata_url())) as db:
            if not (done.exists() and db.value("SELECT to_regclass('dag_run')")):
                self.run(environment, "airflow", "db", "migrate")
                done.touch()

    def running(self) -> dict[str, Any] | None:
        """The `studies` folder and `port` of this Airflow, if all its components run."""
        return json.loads(self._state_file.read_text()) if len(self._processes()) == len(_COMPONENTS) else None

    def start(self, studies: Path, port: int) -> None:
        with self.lock:
            state = self.running()
            if state and (state["studies"], state["port"]) == (str(studies), port):
                PrivateServer().start(self._name)
                return
            self.stop()
            _require_free(port)
            environment = self.environment(studies, port)
            self.migrate(environment)
            processes = [self._launch(component, environment) for component in _COMPONENTS]
            started = [(process.pid, process.create_time()) for process in processes]
            self._state_file.write_text(json.dumps({"studies": str(studies), "port": port, "processes": started}))
            self._wait_until_healthy(port)

    def stop(self) -> bool:
        """Whether there was anything to stop."""
        with self.lock:
            parents = self._processes()
            family = [*parents, *(child for parent in parents for child in parent.children(recursive=True))]
            for end in (psutil.Process.terminate, psutil.Process.kill):
                for process in family:
                    with suppress(psutil.NoSuchProcess):
                        end(process)
                _, family = psutil.wait_procs(family, timeout=10)
            self._state_file.unlink(missing_ok=True)
            return bool(parents)

    def _launch(self, component: str, environment: dict[str, str]) -> psutil.Popen:
        with (self.folder / f"{component}.log").open("w") as log:
            return psutil.Popen(
                [sys.executable, "-m", "stance_tasks.airflow.preloading", component, *_COMPONENTS[component]],
                env=environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def _processes(self) -> list[psutil.Process]:
        """The start time tells our process from a later one that got the same id."""
        alive = []
        for pid, started in json.loads(self._state_file.read_text())["processes"] if self._state_file.exists() else []:
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(pid)
                if abs(process.create_time() - started) < 2 and process.status() != psutil.STATUS_ZOMBIE:
                    alive.append(process)
        return alive

    def _wait_until_healthy(self, port: int) -> None:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + _START_TIMEOUT
        while self.running() and time.monotonic() < deadline:
            with suppress(OSError), direct.open(f"http://127.0.0.1:{port}/api/v2/monitor/health", timeout=5) as reply:
                health = json.load(reply)
                if all(health[part]["status"] == "healthy" for part in ("metadatabase", "scheduler", "dag_processor")):
                    return
            time.sleep(0.5)
        self.stop()
        raise StanceError(f"Airflow did not start. Its logs are in {self.folder}.")


def _as_variables(settings: dict[str, Any]) -> dict[str, str]:
    return {f"AIRFLOW__{name}": str(value) for name, value in settings.items()}


def _require_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        raise StanceError(f"Port {port} is in use. Choose another with --port.") from None
