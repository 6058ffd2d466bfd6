"""The Airflow plugin. Every Airflow process loads it, so the page's code is imported at the first request."""

from typing import Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

AIRFLOW_ROOT = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")


async def serve_page(scope: Any, receive: Any, send: Any) -> None:
    from stance_tasks.airflow.dashboard import app

    await app(scope, receive, send)


class StancePlugin(AirflowPlugin):
    name = "stance"
    fastapi_apps = [{"app": serve_page, "name": "stance", "url_prefix": "/stance"}]  # noqa: RUF012
    # Without a `url_route` the page gets a tab of its own. Airflow's frame would block the links to posts.
    external_views = [{"name": "Stance", "href": f"{AIRFLOW_ROOT}/stance/", "destination": "nav"}]  # noqa: RUF012
