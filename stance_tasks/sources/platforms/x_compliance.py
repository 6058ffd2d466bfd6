"""X's batch compliance jobs, which name the posts and accounts that are no longer public."""

import json
from collections.abc import Sequence

from stance_tasks.errors import StanceError
from stance_tasks.sources.platforms import client as http
from stance_tasks.sources.platforms.client import Client
from stance_tasks.sources.platforms.platform import dig

_JOBS = "/2/compliance/jobs"
# Even if every id is listed, the result stays under the size limit of a reply.
_IDS_PER_JOB = 250_000
_POLL_SECONDS, _POLLS = 15, 480


def run_compliance_job(client: Client, token: str, kind: str, ids: Sequence[str]) -> set[str]:
    """`kind` is "tweets" or "users"."""
    gone = set()
    for start in range(0, len(ids), _IDS_PER_JOB):
        job = client.send("POST", _JOBS, token, json={"type": kind}).field("data")
        # The upload and download addresses carry their own keys, and get no token.
        lines = "".join(f"{it}\n" for it in ids[start : start + _IDS_PER_JOB])
        client.send("PUT", job["upload_url"], expect_json=False, content=lines, headers={"Content-Type": "text/plain"})
        _await_job(client, token, job["id"])
        result = client.send("GET", job["download_url"], expect_json=False).body
        notices = [json.loads(line) for line in result.splitlines() if line.strip()]
        # `scrub_geo` asks to drop a place, and none is collected.
        gone |= {str(it["id"]) for it in notices if it.get("action") == "delete" and it.get("reason") != "scrub_geo"}
    return gone & set(ids)


def _await_job(client: Client, token: str, job: str) -> None:
    for _ in range(_POLLS):
        status = dig(client.send("GET", f"{_JOBS}/{job}", token).json, "data", "status")
        if status == "complete":
            return
        if status in ("failed", "expired"):
            raise StanceError(f"X's compliance job has {status}. Run the command again.")
        http.sleep(_POLL_SECONDS)
    raise StanceError(f"X's compliance job was not done after {_POLLS * _POLL_SECONDS // 60} minutes. Try again later.")
