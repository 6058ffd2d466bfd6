"""The page in a running Airflow, through a real Chromium."""

import json

import pytest

from stance_tasks.airflow.local import LocalAirflow
from stance_tasks.report.page import PLOTLY_NAME
from stance_tasks.store.connecting import open_database
from tests.browser import launch_chromium, open_tab, watch
from tests.support import busy_day, run, write_posts, write_study


@pytest.fixture
def site(airflow, tmp_path):
    days = busy_day() + busy_day("2024-03-05", 10, 30) + busy_day("2024-03-06", 10, 50)
    write_posts(tmp_path / "posts.csv", days)
    with open_database(airflow.database_url) as db:
        run(db, write_study(tmp_path, end="2024-03-06", name="shown"))
    return f"http://127.0.0.1:{airflow.port}"


def test_the_page_is_in_airflows_menu_behind_its_login(site):
    with launch_chromium() as browser, open_tab(browser) as airflow:
        for path in ("", "?study=shown", "?from=nonsense", PLOTLY_NAME):
            reply = airflow.page.request.get(f"{site}/stance/{path}")
            assert reply.status == 401
            assert "shown" not in reply.text()

        airflow.page.goto(site)
        airflow.page.fill("[name=username]", "admin")
        airflow.page.fill("[name=password]", json.loads(LocalAirflow().password_file.read_text())["admin"])
        airflow.page.click("[type=submit]")
        with airflow.page.context.expect_page() as opened:
            airflow.page.click("a[href$='/stance/']")
        opened.value.wait_for_selector("#headline")
        tab = watch(opened.value)
        airflow.page.close()

        tab.visit(f"{site}/stance/?study=shown")
        assert "Cedar 62.5%" in tab.text("#headline")
        assert tab.traces("line")[0]["y"][:3] == pytest.approx([1 / 4, 3 / 4, 5 / 6])
        tab.page.fill("[name=to]", "2024-03-05")
        with tab.page.expect_navigation():
            tab.page.click("[type=submit]")
        tab.wait_for_charts()
        assert "4 to 5 Mar 2024" in tab.text("#headline")
        assert "60 accounts, each once" in tab.text("#headline")
        assert tab.errors == []
        assert [address for address in tab.requests if not address.startswith(f"{site}/stance/")] == []

        for query, status in {
            "study=<b>": 404,
            "study=shown&from=soon": 400,
            "study=shown&from=2030-01-01": 400,
        }.items():
            assert tab.page.request.get(f"{site}/stance/?{query}").status == status
