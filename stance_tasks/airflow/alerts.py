"""The DAG's last task: hands a run's alerts to Airflow's notifiers."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from typing import Any

from airflow.sdk import BaseNotifier, get_current_context

from stance_tasks.airflow.tasks import day_of_run, find_database
from stance_tasks.errors import StanceError
from stance_tasks.report import words
from stance_tasks.report.alerts import Alert, send_alerts
from stance_tasks.store.connecting import open_database
from stance_tasks.store.studies import register_study
from stance_tasks.study import Study


def list_notifiers(study: Study, others: Sequence[BaseNotifier]) -> list[BaseNotifier]:
    """Their templates get the `Alert` as `alert`. As a value, its text is never itself rendered."""
    if not study.alerts.email:
        return list(others)
    from airflow.providers.smtp.notifications.smtp import SmtpNotifier

    email = SmtpNotifier(
        to=list(study.alerts.email),
        smtp_conn_id=study.alerts.connection,
        subject="{{ alert.subject }}",
        html_content="{% for line in alert.text.splitlines() %}<p>{{ line | e }}</p>{% endfor %}",
    )
    return [email, *others]


def alert(study: Study, notifiers: Sequence[BaseNotifier]) -> None:
    context: Any = get_current_context()
    if context["dag_run"].run_type == "backfill":
        return  # someone is watching it, and the past is no news
    day, send = day_of_run(study, context), partial(_notify, notifiers, context)
    try:
        with open_database(find_database()) as db:
            register_study(db, study)
            send_alerts(db, study.name, day, send)
    except StanceError as error:
        if context["ti"].try_number > context["ti"].max_tries:
            send(Alert(study.name, "missed", (day,), f"{study.name}: no result for {words.day(day)}", str(error)))
        raise


def _notify(notifiers: Sequence[BaseNotifier], context: Any, alert: Alert) -> None:
    # A notifier renders its templates in place, so each alert needs a fresh one.
    for notifier in notifiers:
        deepcopy(notifier)({**context, "alert": alert})
