"""HTTP for all platforms: retries, rate limits, and errors that hold no secret."""

import json
import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import Any, NamedTuple

import httpx
import tenacity

from stance_tasks.errors import StanceError

LONGEST_SLEEP = timedelta(seconds=60)
MAX_REPLY_BYTES = 2**26
_ATTEMPTS = 6
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class RateLimited(StanceError):  # noqa: N818
    """The wait is too long to sleep through. Nothing is lost: collect again from `until` on."""

    def __init__(self, platform: str, until: datetime) -> None:
        super().__init__(f"{platform} asks for a pause until {until:%Y-%m-%d %H:%M:%S} UTC. Run again then.")
        self.until = until


class RefusedError(StanceError):
    """The platform said no, and asking again would not help."""

    def __init__(self, message: str, status: int, code: object = None) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class TransientError(Exception):
    """Worth another try: after a back-off or, if the platform has named a time, from `until` on."""

    def __init__(self, cause: str, until: datetime | None = None) -> None:
        super().__init__(cause)
        self.until = until


class Answer(NamedTuple):
    """`json` is None if the body is no JSON."""

    status: int
    headers: httpx.Headers
    links: dict[Any, dict[str, str]]
    body: bytes
    json: Any

    def field(self, name: str) -> Any:
        return self.json.get(name) if isinstance(self.json, dict) else None


def now() -> datetime:
    return datetime.now(UTC)


def sleep(seconds: float) -> None:
    time.sleep(max(seconds, 0))


def read_reset(header: str | None, default: timedelta) -> datetime:
    """When a rate limit ends, given in epoch seconds or in ISO 8601. The extra second is for clocks that differ."""
    try:
        text = header or ""
        reset = datetime.fromtimestamp(int(text), UTC) if text.isdigit() else datetime.fromisoformat(text)
        return min(reset.astimezone(UTC), now() + timedelta(days=1)) + timedelta(seconds=1)
    except (ValueError, OverflowError, OSError):
        return now() + default


def _hide_query(record: logging.LogRecord) -> bool:
    """httpx logs each address, and Facebook's tokens and X's upload keys travel in the query."""
    if isinstance(record.args, tuple):
        record.args = tuple(it.copy_with(query=None) if isinstance(it, httpx.URL) else it for it in record.args)
    return True


logging.getLogger("httpx").addFilter(_hide_query)


class Client:
    """`judge` raises for an answer that is no success, in the platform's own terms."""

    def __init__(self, platform: str, address: str, judge: Callable[[Answer], None]) -> None:
        self.platform, self._judge = platform, judge
        self.secrets: set[str] = set()
        self.patience = LONGEST_SLEEP
        self._http = httpx.Client(
            base_url=self._require_tls(address), timeout=60, headers={"User-Agent": f"stance/{version('stance-tasks')}"}
        )

    def close(self) -> None:
        self._http.close()

    def send(self, method: str, path: str, bearer: str = "", expect_json: bool = True, **request: Any) -> Answer:
        """`path` may be a whole address. Redirects are not followed, so secrets go nowhere else."""
        if "://" in path:
            self._require_tls(path)
        if bearer:
            if not (bearer.isascii() and bearer.isprintable()):
                raise StanceError(f"The token for {self.platform} holds characters that no token has. Copy it again.")
            request["headers"] = {"Authorization": f"Bearer {bearer}"}
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            wait=tenacity.wait_exponential_jitter(),
            sleep=sleep,
            before_sleep=self._respect_limit,
            reraise=True,
        )
        try:
            return retrying(self._send_once, method, path, expect_json, request)
        except TransientError as error:
            if error.until:
                raise RateLimited(self.platform, max(error.until, now() + LONGEST_SLEEP)) from None
            raise StanceError(
                f"{self.platform} failed {_ATTEMPTS} times in a row: {self.redact(str(error))}."
                " What was collected is kept; run again later."
            ) from None

    def wait_until(self, until: datetime) -> None:
        if until - now() > self.patience:
            raise RateLimited(self.platform, until)
        sleep((until - now()).total_seconds())

    def redact(self, text: str) -> str:
        """A platform's own words, which may repeat a secret."""
        for secret in sorted(filter(None, self.secrets), key=len, reverse=True):
            text = text.replace(secret, "***")
        return "".join(filter(str.isprintable, " ".join(text.split())))[:300].rstrip(".")

    def _respect_limit(self, state: Any) -> None:
        if until := state.outcome.exception().until:
            self.wait_until(until)

    def _send_once(self, method: str, path: str, expect_json: bool, request: dict[str, Any]) -> Answer:
        body = bytearray()
        try:
            with self._http.stream(method, path, **request) as response:
                for piece in response.iter_bytes():
                    body += piece
                    if len(body) > MAX_REPLY_BYTES:
                        raise StanceError(f"A reply of {self.platform} is larger than {MAX_REPLY_BYTES >> 20} MB.")
        except httpx.RequestError as error:
            raise TransientError(str(error) or type(error).__name__) from None
        try:
            document = json.loads(body)
        except (ValueError, RecursionError):
            document = None
        answer = Answer(response.status_code, response.headers, response.links, bytes(body), document)
        self._judge(answer)
        if expect_json and not isinstance(document, dict | list):
            raise TransientError("its reply is not JSON")
        return answer

    def _require_tls(self, address: str) -> str:
        try:
            url = httpx.URL(address)
        except httpx.InvalidURL:
            url = httpx.URL()
        if not url.host or not (url.scheme == "https" or (url.scheme == "http" and url.host in _LOOPBACK)):
            raise StanceError(f"The address of {self.platform} must be of the form https://host.")
        return address
