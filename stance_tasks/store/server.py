"""The private Postgres: no TCP port, only a socket in a folder that no other user can enter."""

import hashlib
import os
import pwd
import shutil
import subprocess
import time
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psycopg2
from filelock import FileLock
from psycopg2 import sql

from stance_tasks.errors import StanceError
from stance_tasks.paths import home
from stance_tasks.store.binaries import find_binaries

_MAX_SOCKET_FOLDER = 85
_START_TIMEOUT = 120
_SETTINGS = """
listen_addresses = ''
port = 5432
unix_socket_directories = '.'
unix_socket_permissions = 0700
fsync = on
max_connections = 200
shared_buffers = 256MB
work_mem = 32MB
max_wal_size = 4GB
wal_level = minimal
max_wal_senders = 0
# A failed statement may hold posts, which must not outlive their rows in a log.
log_min_error_statement = panic
log_error_verbosity = terse
"""


class PrivateServer:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or home()
        self._data = self._folder / "postgres"
        self._lock = FileLock(self._folder / "postgres.lock")

    def start(self, database: str) -> str:
        """Start the server unless it runs, create the database unless it exists, and return its URL."""
        with self._lock:
            if not self._data.exists():
                self._create()
            with closing(self._connect()) as connection, connection.cursor() as cursor:
                connection.autocommit = True
                cursor.execute("SELECT FROM pg_database WHERE datname = %s", [database])
                if not cursor.rowcount:
                    cursor.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(database)))
        return self.url(database)

    def stop(self) -> bool:
        """Whether there was a server to stop."""
        with self._lock:
            running = self._is_running()
            if running:
                self._run(self._data, "pg_ctl", "stop", "--mode=fast")
            return running

    def url(self, database: str) -> str:
        return f"postgresql://stance@/{database}?host={quote(str(self._socket_folder()))}&port=5432"

    def _connect(self) -> Any:
        # Another command's server may still be recovering or shutting down.
        deadline = time.monotonic() + _START_TIMEOUT
        while True:
            try:
                return psycopg2.connect(self.url("postgres"))
            except psycopg2.OperationalError as error:
                if time.monotonic() > deadline:
                    raise StanceError(f"The private Postgres in {self._data} does not answer: {error}") from None
            if not self._is_running():
                self._run(self._data, "pg_ctl", "start", "--log={data}/server.log", f"--timeout={_START_TIMEOUT}")
            else:
                time.sleep(0.2)

    def _is_running(self) -> bool:
        import psutil

        try:
            process = psutil.Process(int((self._data / "postmaster.pid").read_text().split()[0]))
            return process.name() in ("postgres", "postmaster") and process.status() != psutil.STATUS_ZOMBIE
        except (OSError, IndexError, psutil.Error):
            return False

    def _create(self) -> None:
        # Built beside its place and then renamed, so that an interrupted start leaves no half-made server.
        fresh = self._folder / "postgres.new"
        shutil.rmtree(fresh, ignore_errors=True)
        fresh.mkdir(mode=0o700)
        if os.geteuid() == 0:
            owner = _unprivileged_user()
            os.chown(fresh, owner.pw_uid, owner.pw_gid)
        self._run(fresh, "initdb", "--username=stance", "--auth=trust", "--encoding=UTF8", "--locale=C")
        with (fresh / "postgresql.conf").open("a") as settings:
            settings.write(_SETTINGS)
            settings.flush()
            os.fsync(settings.fileno())
        fresh.rename(self._data)

    def _run(self, data: Path, program: str, *arguments: str) -> None:
        version = data / "PG_VERSION"
        binaries = find_binaries(int(version.read_text()) if version.exists() else None)
        handle = os.open(data, os.O_RDONLY)
        place, as_owner = str(data), dict[str, Any]()
        if os.geteuid() == 0:
            # Postgres refuses root, and its user may not enter root's folders. An open handle gets it past them.
            place, owner = f"/proc/self/fd/{handle}", data.stat()
            as_owner = {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": [], "pass_fds": [handle]}
        try:
            result = subprocess.run(
                [binaries / program, f"--pgdata={place}", *(argument.format(data=place) for argument in arguments)],
                cwd="/",
                env={"PATH": os.defpath, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                check=False,
                **as_owner,
            )
        finally:
            os.close(handle)
        if result.returncode:
            log = data / "server.log"
            last_lines = log.read_text(errors="replace").splitlines()[-3:] if log.exists() else []
            raise StanceError(
                "\n".join([f"The private Postgres in {data} failed:", result.stderr.strip(), *last_lines])
            )

    def _socket_folder(self) -> Path:
        """The data folder or, where its path is too long for a socket, a link to it."""
        if len(bytes(self._data)) <= _MAX_SOCKET_FOLDER and "," not in str(self._data):
            return self._data
        links = Path(f"/tmp/stance-{os.geteuid()}")
        links.mkdir(mode=0o700, exist_ok=True)
        if links.lstat().st_uid != os.geteuid() or links.lstat().st_mode & 0o077:
            raise StanceError(f"{links} is open to another user. Remove it, or choose a shorter STANCE_HOME.")
        link = links / hashlib.sha256(bytes(self._data)).hexdigest()[:16]
        if not link.is_symlink():
            link.symlink_to(self._data)
        return link


def _unprivileged_user() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")
