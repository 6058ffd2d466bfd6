"""The DAG factory."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import networkx as nx
import pendulum
from airflow.sdk import DAG, Asset, BaseNotifier, CronDataIntervalTimetable, Param, task

from stance_tasks.airflow import alerts, tasks
from stance_tasks.airflow.naming import dag_id, find_studies
from stance_tasks.errors import StanceError
from stance_tasks.pipeline.collecting.recheck import list_recheckable
from stance_tasks.pipeline.steps import STEPS
from stance_tasks.study import Study, load_study


def build_dags(folder: str | Path, notifiers: Sequence[BaseNotifier] = ()) -> dict[str, DAG]:
    """A DAG for each study file in a folder. A broken file gets a DAG that shows its error.

    The `notifiers` get every study's alerts.
    """
    dags: dict[str, DAG] = {}
    for path in find_studies(Path(folder)):
        try:
            study = load_study(path)
            if dag_id(study.name) in dags:
                raise StanceError(f'{path}: another study in this folder is also called "{study.name}".')
            built = [build_dag(study, notifiers), *([_build_recheck_dag(study)] if list_recheckable(study) else [])]
        except StanceError as error:
            built = [_build_error_dag(path, str(error))]
        dags |= {dag.dag_id: dag for dag in built}
    return dags


def published_days(study: str) -> Asset:
    """The asset to schedule other DAGs on. Each of its events has the published `day` in `extra`."""
    return Asset(name=f"stance_{study}", uri=f"stance://results/{study}")


def build_dag(study: Study, notifiers: Sequence[BaseNotifier] = ()) -> DAG:
    with DAG(
        dag_id(study.name),
        description=f"Where the public stands on {', '.join(study.topics)}",
        # "@daily" would give an empty interval. This one spans the local day, 23 and 25 hours included.
        schedule=CronDataIntervalTimetable("0 0 * * *", timezone=study.timezone),
        # No end_date: Airflow would run no task in a run triggered after it, and retention must go on.
        start_date=pendulum.instance(study.bounds(study.start)[0]).in_tz(study.timezone),
        catchup=False,
        params={"day": Param(None, type=["null", "string"], format="date", description="The local day to run")},
        default_args={"retries": 3, "retry_delay": timedelta(minutes=1)},
        tags={"stance"},
    ) as dag:
        collected = [
            _add_task(f"collect_{_slug(source.name or source.kind)}", tasks.collect_source, study, source)
            for source in study.sources
        ]
        steps = {step.name: _add_task(step.name, tasks.run_one_step, study, step) for step in STEPS}
        order = nx.DiGraph((earlier.name, step.name) for step in STEPS for earlier in step.needs + step.after)
        for earlier, later in nx.transitive_reduction(order).edges:
            steps[earlier] >> steps[later]
        published = _add_task("publish", tasks.publish_day, study)
        collected >> steps[STEPS[0].name]
        [steps[name] for name in order if not order.out_degree(name)] >> published
        settled = _add_task("settle", tasks.settle_study, study, trigger_rule="all_done")
        published >> settled
        # A run takes the state of its last task, so that one waits for `publish` too.
        asset = published_days(study.name)
        [published, settled] >> _add_task("announce", tasks.announce_day, study, asset, outlets=[asset])
        if notifiers := alerts.list_notifiers(study, notifiers):
            settled >> _add_task("alert", alerts.alert, study, notifiers, trigger_rule="all_done")
    return dag


def _build_recheck_dag(study: Study) -> DAG:
    """Apart from the day's DAG, because it can take hours and must go on after the study has ended."""
    description = "Forgets the posts and accounts that their platforms no longer show"
    with DAG(
        f"recheck_{study.name}", description=description, schedule="0 12 * * *", max_active_runs=1, tags={"stance"}
    ) as dag:
        for source in list_recheckable(study):
            _add_task(f"recheck_{_slug(source.label)}", tasks.recheck_source, study, source)
    return dag


def _build_error_dag(path: Path, message: str) -> DAG:
    with DAG(f"fix_{_slug(path.stem)}", description=message[:1000], schedule="@once", tags={"stance", "broken"}) as dag:
        _add_task("read_study_file", tasks.report_broken_study, message)
    return dag


def _add_task(name: str, action: Callable[..., None], *arguments: object, **options: Any) -> Any:
    # Airflow renders a task's arguments as templates. A closure keeps the study's text out of its reach.
    def run() -> None:
        action(*arguments)

    return task(task_id=name, do_xcom_push=False, **options)(run)()


def _slug(name: str) -> str:
    return re.sub(r"\W+", "_", name)
