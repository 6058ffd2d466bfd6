"""Renders the page, for Airflow to serve or as one file."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Sequence
from functools import cache, partial
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import jinja2

from stance_tasks.report import lists, words
from stance_tasks.report.figures import load_day, load_figures
from stance_tasks.report.movement import judge_movement
from stance_tasks.report.scope import DAYS, Scope
from stance_tasks.report.timeline import load_timeline

PLOTLY = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
PLOTLY_NAME = f"plotly-{distribution('plotly').version}.js"
_FOLDER = Path(__file__).parent / "templates"


def render_page(scope: Scope, events: Sequence[Any] | None = None, studies: Sequence[str] = ()) -> str:
    """With `studies` to choose from, the page is one that Airflow serves. `events` replace the stored ones."""
    coverage, communities = lists.load_coverage(scope), lists.load_communities(scope)
    if events is None:
        events = scope.rows(f"SELECT * FROM results.events WHERE {DAYS}")
    day = max((it.day for it in coverage if it.posts or it.reposts), default=scope.last)
    scripts = [*([] if studies else [PLOTLY]), _FOLDER / "page.js"]
    return _template("page.html").render(
        scope=scope,
        studies=studies,
        day=day,
        figures=load_figures(scope),
        of_day=load_day(scope, day),
        movement=judge_movement(scope, day),
        terms=lists.load_rising_terms(scope, day),
        top_posts=lists.load_top_posts(scope, day),
        evidence=lists.load_evidence(scope, day),
        influencers=lists.load_influencers(scope),
        communities=communities,
        coverage=coverage,
        checks=lists.load_failed_checks(scope),
        seeds=lists.load_seeds(scope),
        data=load_timeline(scope, coverage, events) | {"map": lists.draw_map(communities)},
        plotly_name=PLOTLY_NAME,
        scripts=[path.read_text(encoding="utf-8") for path in scripts],
        allowed_scripts=" ".join([*(["'self'"] if studies else []), *map(_hash_script, scripts)]),
    )


def render_message(message: str, link: str, address: str) -> str:
    return _template("message.html").render(message=message, link=link, address=address)


@cache
def _hash_script(path: Path) -> str:
    """The page's policy lets a browser run these scripts and no others."""
    return f"'sha256-{b64encode(hashlib.sha256(path.read_text(encoding='utf-8').encode()).digest()).decode()}'"


@cache
def _template(name: str) -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_function"] = partial(json.dumps, default=str, separators=(",", ":"))
    templates.filters |= {it.__name__: it for it in (words.day, words.name, words.percent, words.points, words.grouped)}
    templates.globals |= {"days": words.days, "sides": words.sides, "color_community": lists.color_community}
    return templates.get_template(name)
