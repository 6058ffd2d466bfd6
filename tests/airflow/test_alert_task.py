import email
import email.policy
import json
from types import SimpleNamespace
from typing import ClassVar

import pytest
from aiosmtpd.controller import Controller
from airflow.sdk import BaseNotifier

from stance_tasks.airflow import alerts
from stance_tasks.airflow.dags import build_dags
from stance_tasks.errors import StanceError
from stance_tasks.study import load_study
from tests.support import busy_day, free_port, run, write_posts, write_study


class Notebook(BaseNotifier):
    template_fields = ("text",)
    notes: ClassVar = []

    def __init__(self, text):
        super().__init__()
        self.text = text

    def notify(self, context):
        self.notes.append(self.text)


@pytest.fixture
def mailbox(monkeypatch):
    """What a mail server on loopback receives through the connection `smtp_default`."""
    messages = []

    async def receive(server, session, envelope):
        messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    server = Controller(SimpleNamespace(handle_DATA=receive), hostname="127.0.0.1", port=free_port())
    extra = {"from_email": "stance@example.org", "disable_tls": True, "disable_ssl": True}
    connection = {"conn_type": "smtp", "host": "127.0.0.1", "port": server.port, "extra": extra}
    monkeypatch.setenv("AIRFLOW_CONN_SMTP_DEFAULT", json.dumps(connection))
    server.start()
    yield messages
    server.stop()


def run_alert_task(monkeypatch, dag, day, run_type="scheduled", try_number=1):
    context = {"dag": dag, "params": {"day": day}, "dag_run": SimpleNamespace(run_type=run_type)}
    context["ti"] = SimpleNamespace(try_number=try_number, max_tries=3)
    monkeypatch.setattr(alerts, "get_current_context", lambda: context)
    dag.get_task("alert").python_callable()


def test_alerts_reach_email_and_any_other_notifier_as_text(db, tmp_path, monkeypatch, mailbox):
    write_posts(tmp_path / "posts.csv", busy_day())
    run(db, write_study(tmp_path, '[alerts]\nemail = "desk@example.org"', end="2024-03-06"))
    db.execute("UPDATE published.coverage SET note = '<b>{{ 7 * 7 }}'")
    Notebook.notes.clear()
    [dag] = build_dags(tmp_path, [Notebook("{{ alert.kind }}: {{ alert.text }}")]).values()
    assert (dag.get_task("alert").upstream_task_ids, dag.get_task("alert").trigger_rule) == ({"settle"}, "all_done")
    run_alert_task(monkeypatch, dag, "2024-03-05", "backfill")
    assert mailbox == []
    for day in ("2024-03-04", "2024-03-05", "2024-03-06"):
        run_alert_task(monkeypatch, dag, day)
    assert [(it["To"], it["Subject"]) for it in mailbox] == [
        ("desk@example.org", f"test: no result for {day} Mar 2024") for day in (5, 6)
    ]
    assert "&lt;b&gt;{{ 7 * 7 }}" in mailbox[0].get_body().get_content()
    assert Notebook.notes == [f"missed: {day} Mar 2024: not collected (<b>{{{{ 7 * 7 }}}})." for day in (5, 6)]


def test_an_unreachable_database_is_told_after_the_last_try(tmp_path, monkeypatch, mailbox):
    monkeypatch.setenv("STANCE_DATABASE_URL", f"postgresql://stance@127.0.0.1:{free_port()}/stance")
    write_study(tmp_path, '[alerts]\nemail = "desk@example.org"')
    [dag] = build_dags(tmp_path).values()
    for try_number in (1, 2, 3, 4):
        with pytest.raises(StanceError):
            run_alert_task(monkeypatch, dag, "2024-03-04", try_number=try_number)
    assert ["Cannot reach Postgres" in it.get_body().get_content() for it in mailbox] == [True]


def test_an_address_cannot_be_a_template(tmp_path):
    with pytest.raises(StanceError, match=r"alerts\.email"):
        load_study(write_study(tmp_path, '[alerts]\nemail = "{{ conn.stance.password }}@example.org"'))
