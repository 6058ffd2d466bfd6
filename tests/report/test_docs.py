import re
import uuid

import pytest

from stance_tasks.report.views import list_views
from tests.support import ROOT


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_table_reference_is_current(db, stance):
    written = stance("tables", "--markdown").out
    assert written == (ROOT / "docs/tables.md").read_text(), "run: stance tables --markdown > docs/tables.md"


def test_every_view_and_column_has_a_comment(db, stance):
    views = list_views(db).values()
    assert [view.name for view in views if not view.comment or "study" not in view.schema.names] == []
    assert [(view.name, it.name) for view in views for it in view.columns if not it.comment] == []
    assert "Its whole text." in stance("tables", "posts").out


@pytest.mark.parametrize("query", code_blocks("queries.md", "sql"), ids=lambda query: query[7:40])
def test_a_ready_query_gives_an_analyst_rows(demo, stance, query):
    stance("grant", role := f"analyst_{uuid.uuid4().hex}")
    demo.execute(f"SET ROLE {role}; SET search_path = results")
    rows = demo.rows(query)
    assert rows
    assert sum(cell is not None for cell in rows[0]) >= len(rows[0]) - 2


def test_the_python_example_runs(demo):
    [example] = code_blocks("analysts.md", "python")
    exec(example, names := {})
    assert names["shares"].shape == (4, 2)
    assert names["midweek"]["share"].sum() == pytest.approx(1)
