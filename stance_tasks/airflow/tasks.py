"""What the DAG's tasks do: find their day and their database, then call the pipeline."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from airflow.sdk import Asset, Connection, get_current_context
from airflow.sdk.exceptions import (
    AirflowFailException,
    AirflowNotFoundException,
    AirflowRescheduleException,
    AirflowSkipException,
)
from psycopg2.extensions import make_dsn

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.checking import CheckFailedError
from stance_tasks.pipeline.collecting.collect import collect
from stance_tasks.pipeline.collecting.forget import forget
from stance_tasks.pipeline.collecting.recheck import find_withdrawn
from stance_tasks.pipeline.day import Step
from stance_tasks.pipeline.running import run_day, run_days, run_step
from stance_tasks.pipeline.steps import STEPS
from stance_tasks.pipeline.study_run import end_run
from stance_tasks.sources.platforms.client import RateLimited
from stance_tasks.sources.platforms.credentials import Credentials, from_environment
from stance_tasks.store.connecting import URL_VARIABLE, configured_url, open_database
from stance_tasks.store.database import Database
from stance_tasks.study import Study
from stance_tasks.study.kinds import Source
from stance_tasks.study.platforms import PlatformSource

CONNECTION = "stance"
_CONNECTION_EXTRAS = ("sslmode", "sslcert", "sslkey", "sslrootcert", "options")


def day_of_run(study: Study, context: Any) -> date:
    """The `day` parameter, else the local day that the run's interval covers, else the last finished day."""
    if chosen := context["params"].get("day"):
        day = date.fromisoformat(chosen)
    else:
        start = context.get("data_interval_start")
        day = start.astimezone(ZoneInfo(study.timezone)).date() if start else study.today() - timedelta(1)
        if study.end and day > study.end:
            if context["dag_run"].run_type != "manual":
                raise AirflowSkipException(f"The study ended on {study.end}.")
            day = study.end
    try:
        return study.days(day, day)[0]
    except StanceError as error:
        raise AirflowFailException(f"{error} Trigger the DAG with its `day` parameter.") from None


def find_database() -> str:
    """A task never starts the private server: each worker would get a database of its own."""
    if url := configured_url():
        return url
    try:
        found = Connection.get(CONNECTION)
    except AirflowNotFoundException:
        raise AirflowFailException(
            f"No database is set. Add a Postgres connection called `{CONNECTION}` to Airflow, or set {URL_VARIABLE}."
        ) from None
    extras = {name: value for name, value in found.extra_dejson.items() if name in _CONNECTION_EXTRAS}
    return make_dsn(
        host=found.host, port=found.port, dbname=found.schema, user=found.login, password=found.password, **extras
    )


@contextmanager
def _in_task(study: Study) -> Iterator[tuple[Database, date]]:
    day = day_of_run(study, get_current_context())
    try:
        with open_database(find_database()) as db:
            yield db, day
    except CheckFailedError as failure:
        raise AirflowFailException(str(failure)) from None


def find_credentials(connection: str) -> Credentials | None:
    try:
        found = Connection.get(connection)
    except AirflowNotFoundException:
        return from_environment(connection)
    parts = {name: getattr(found, name) for name in ("password", "login", "host", "port", "schema")}
    return Credentials.of_connection(parts | {"extra": found.extra_dejson})


def collect_source(study: Study, source: Source) -> None:
    """Also publishes again the earlier days for which late posts came. A long wait frees the worker's slot."""
    with _in_task(study) as (db, day):
        try:
            changed = collect(db, study, source, [day], find_credentials)
        except RateLimited as limit:
            raise AirflowRescheduleException(limit.until) from None
        run_days(db, study, changed)


def run_one_step(study: Study, step: Step) -> None:
    with _in_task(study) as (db, day):
        run_step(db, study, day, step)


def publish_day(study: Study) -> None:
    with _in_task(study) as (db, day):
        run_day(db, study, day)


def settle_study(study: Study) -> None:
    """In a backfill it lets the days that are under way finish first, or each would have the period counted again."""
    context, steps = get_current_context(), [*(step.name for step in STEPS), "publish"]
    run = context["dag_run"]
    while run.run_type == "backfill" and context["ti"].get_ti_count(run.dag_id, task_ids=steps, states=["running"]):
        time.sleep(1)
    with open_database(find_database()) as db:
        end_run(db, study)


def announce_day(study: Study, asset: Asset) -> None:
    context = get_current_context()
    context["outlet_events"][asset].extra = {"day": str(day_of_run(study, context))}


def recheck_source(study: Study, source: PlatformSource) -> None:
    with open_database(find_database()) as db:
        withdrawn = find_withdrawn(db, study, source, find_credentials)
        if (withdrawn.posts or withdrawn.accounts) and (failed := forget(db, [withdrawn]).failed):
            raise AirflowFailException(f"Erased, but not published again: {'; '.join(failed)}")


def report_broken_study(message: str) -> None:
    raise AirflowFailException(message)
