"""Writes docs/tables.md from the comments in the database."""

from stance_tasks.report.views import list_views
from stance_tasks.store.database import Database

_INTRODUCTION = """\
# Tables

Everything in schema `results`. Fractions run from 0 to 1, and a missing figure is NULL, never 0.
[Ready queries](queries.md) shows them in use.

`stance tables --markdown` writes this page from the comments in `sql/`.
"""
_SHORT_TYPES = {"double precision": "float", "timestamp with time zone": "timestamptz"}


def write_reference(db: Database) -> str:
    views = list_views(db).values()
    functions = db.rows(
        "SELECT proname AS name, pg_get_function_arguments(oid) AS arguments, pg_get_function_result(oid) AS result,"
        " obj_description(oid, 'pg_proc') AS comment"
        " FROM pg_proc WHERE pronamespace = 'results'::regnamespace ORDER BY 1"
    )
    lines = [_INTRODUCTION, " · ".join(f"[{it.name}](#{it.name})" for it in [*views, *functions]), ""]
    for view in views:
        lines += [f"## {view.name}", "", f"{view.comment}", "", "| Column | Type | Meaning |", "|---|---|---|"]
        lines += [f"| `{it.name}` | {_SHORT_TYPES.get(it.type, it.type)} | {it.comment} |" for it in view.columns]
        lines += [""]
    for function in functions:
        lines += [f"## {function.name}", "", f"`{function.name}({function.arguments})`", "", function.comment, ""]
        lines += [f"Returns `{function.result}`.", ""]
    return "\n".join(lines)
