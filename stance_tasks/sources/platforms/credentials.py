"""Where a platform's secrets come from."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from stance_tasks.errors import StanceError


@dataclass(frozen=True)
class Credentials:
    """`host` replaces the platform's address. It is set here, so that no study file can send a secret elsewhere."""

    password: str = field(default="", repr=False)
    login: str = field(default="", repr=False)
    app_secret: str = field(default="", repr=False)
    host: str = ""

    @classmethod
    def of_connection(cls, connection: Mapping[str, Any]) -> Self:
        """From an Airflow connection's `password`, `login`, `host`, `port`, `schema` and `extra`."""
        extra = connection.get("extra") or {}
        host = connection.get("host") or ""
        if host and "://" not in host:
            host = f"{'http' if connection.get('schema') == 'http' else 'https'}://{host}"
        if host and connection.get("port"):
            host = f"{host.rstrip('/')}:{connection['port']}"
        secret = (json.loads(extra) if isinstance(extra, str) else extra).get("app_secret")
        password, login, secret = (
            str(part or "").strip() for part in (connection.get("password"), connection.get("login"), secret)
        )
        return cls(password, login, secret, host.rstrip("/"))


FindCredentials = Callable[[str], Credentials | None]


def name_variable(connection: str, part: str) -> str:
    return re.sub(r"\W", "_", f"STANCE_{connection}_{part}").upper()


def from_environment(connection: str) -> Credentials | None:
    """`AIRFLOW_CONN_<ID>`, as JSON or as a URI, or else `STANCE_<ID>_PASSWORD`, `_LOGIN`, `_APP_SECRET` and `_HOST`."""
    variable = f"AIRFLOW_CONN_{connection.upper()}"
    if text := os.environ.get(variable, "").strip():
        try:
            return Credentials.of_connection(json.loads(text) if text.startswith("{") else _read_uri(text))
        except (ValueError, TypeError, AttributeError):
            raise StanceError(f"{variable} is not an Airflow connection, as JSON or as a URI.") from None
    parts = {part: os.environ.get(name_variable(connection, part)) for part in ("password", "login", "host")}
    extra = {"app_secret": os.environ.get(name_variable(connection, "app_secret"))}
    return Credentials.of_connection(parts | {"extra": extra}) if any(parts.values()) else None


def _read_uri(text: str) -> dict[str, Any]:
    if "://" not in text:
        raise ValueError
    uri = urlsplit(text)
    parts = {"password": uri.password, "login": uri.username, "host": uri.hostname, "schema": uri.path[1:]}
    extra = dict(parse_qsl(uri.query))
    return {name: unquote(part or "") for name, part in parts.items()} | {
        "port": uri.port,
        "extra": extra.get("__extra__", extra),
    }
