"""The Airflow plugin. Every Airflow process loads it, so the page's code is imported at the first request."""

import asyncio
import importlib
from typing import Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

AIRFLOW_ROOT = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")


async def serve_page(scope: Any, receive: Any, send: Any) -> None:
    # In a thread, because the same event loop answers the running tasks.
    dashboard = await asyncio.to_thread(importlib.import_module, "stance_tasks.airflow.dashboard")
    await dashboard.app(scope, receive, send)


class StancePlugin(AirflowPlugin):
    name = "stance"
    fastapi_apps = [{"app": serve_page, "name": "stance", "url_prefix": "/stance"}]  # noqa: RUF012
    # Without a `url_route` the page gets a tab of its own. Airflow's frame would block the links to posts.
    external_views = [{"name": "Stance", "href": f"{AIRFLOW_ROOT}/stance/", "destination": "nav"}]  # noqa: RUF012
