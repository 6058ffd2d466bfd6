import json
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from stance_tasks.airflow.local import LocalAirflow
from stance_tasks.store.database import Database
from tests.collectors.servers import SERVERS, TOKEN, iso
from tests.support import TOPICS


def test_a_task_uses_airflows_connection_and_waits_out_a_rate_limit_without_a_slot(airflow):
    local, until = LocalAirflow(), datetime.now(UTC) + timedelta(hours=1)
    with closing(SERVERS["mastodon"](SimpleNamespace(now=datetime.now(UTC)))) as server:
        server.interfere = lambda request: (429, {}, {"X-RateLimit-Reset": iso(until)})
        connection = json.dumps({"conn_type": "generic", "password": TOKEN, "host": server.url})
        local.run(
            local.environment(airflow.studies, airflow.port),
            "airflow",
            "connections",
            "add",
            "toots",
            "--conn-json",
            connection,
        )
        source = f'[[sources]]\nkind = "mastodon"\nserver = "{server.url}"\nconnection = "toots"'
        (airflow.studies / "limited.toml").write_text(f'name = "limited"\nstart = 2024-01-01\n{TOPICS}\n{source}')
        query = (
            "SELECT reschedule_date FROM task_reschedule JOIN task_instance ON task_instance.id = ti_id"
            " WHERE dag_id = 'measure_limited' AND state = 'up_for_reschedule'"
        )
        with closing(Database(local.metadata_url())) as metadata:
            deadline = time.monotonic() + 180
            while not (resumes := metadata.value(query)) and time.monotonic() < deadline:
                time.sleep(0.3)
    assert until <= resumes < until + timedelta(minutes=1)
    assert [request.headers["Authorization"] for request in server.requests] == [f"Bearer {TOKEN}"]
    assert not any(TOKEN in log.read_text() for log in local.folder.glob("logs/dag_id=measure_limited/**/*.log"))
