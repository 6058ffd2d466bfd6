"""Serves the page in Airflow's API server, to users who may read the study's DAG."""

from datetime import date
from typing import Annotated

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from airflow.api_fastapi.auth.managers.models.resource_details import DagDetails
from airflow.api_fastapi.core_api.security import GetUserDep, requires_authenticated
from airflow.models import DagModel
from airflow.sdk.exceptions import AirflowFailException
from fastapi import Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse
from starlette.exceptions import HTTPException

from stance_tasks.airflow.naming import dag_id
from stance_tasks.airflow.plugin import AIRFLOW_ROOT
from stance_tasks.airflow.tasks import find_database
from stance_tasks.errors import StanceError
from stance_tasks.report.page import PLOTLY, PLOTLY_NAME, render_message, render_page
from stance_tasks.report.scope import find_scope
from stance_tasks.report.views import snapshot
from stance_tasks.store.connecting import open_database

# Airflow leaves a plugin's app open to anyone.
app = FastAPI(dependencies=[Depends(requires_authenticated())], openapi_url=None)
_PRIVATE = {"Cache-Control": "no-store"}


@app.get("/")
def show_page(
    user: GetUserDep,
    study: str | None = None,
    first: Annotated[date | None, Query(alias="from")] = None,
    last: Annotated[date | None, Query(alias="to")] = None,
) -> HTMLResponse:
    try:
        with open_database(find_database()) as db, snapshot(db):
            newest_first = db.rows("SELECT study FROM results.coverage GROUP BY 1 ORDER BY max(day) DESC, 1")
            studies = [row.study for row in newest_first if _may_read(user, row.study)]
            if not studies:
                raise HTTPException(404, "No study that you may read has results yet.")
            if study and study not in studies:
                raise HTTPException(404, "This study has no results, or you may not read its DAG.")
            try:
                scope = find_scope(db, study or studies[0], first, last)
            except StanceError as error:
                raise HTTPException(400, str(error)) from None
            return HTMLResponse(render_page(scope, studies=sorted(studies)), headers=_PRIVATE)
    except (StanceError, AirflowFailException) as error:
        raise HTTPException(503, str(error)) from None


@app.get(f"/{PLOTLY_NAME}")
def send_plotly() -> FileResponse:
    return FileResponse(PLOTLY, headers={"Cache-Control": "private, max-age=31536000, immutable"})


def _may_read(user: BaseUser, study: str) -> bool:
    dag = DagDetails(id=dag_id(study), team_name=DagModel.get_team_name(dag_id(study)))
    return get_auth_manager().is_authorized_dag(method="GET", details=dag, user=user)


@app.exception_handler(HTTPException)
def explain(request: Request, error: HTTPException) -> HTMLResponse:
    link = ("Log in to Airflow", f"{AIRFLOW_ROOT}/") if error.status_code in (401, 403) else ("Back to the page", "./")
    return HTMLResponse(render_message(error.detail, *link), error.status_code, _PRIVATE | dict(error.headers or {}))


@app.exception_handler(RequestValidationError)
def explain_dates(request: Request, error: RequestValidationError) -> HTMLResponse:
    return explain(request, HTTPException(400, "`from` and `to` must be dates such as 2016-11-01."))
