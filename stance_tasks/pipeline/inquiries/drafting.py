"""Drafts a study file from what some archives hold."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from stance_tasks.errors import StanceError
from stance_tasks.sources.files import find_files, read_file
from stance_tasks.study.section import Zone
from stance_tasks.study.sources import FileSource
from stance_tasks.text.language import identify_languages
from stance_tasks.text.tokenizer import tokenize
from stance_tasks.text.words import content_words

_SAMPLE_POSTS = 2000
_TEMPLATE = """\
name = {name}
timezone = {timezone}  # where a day begins and ends
language = {language}  # or a list; posts in other languages are not scored
start = {start}{strays}
{end}  # inclusive; leave it out to monitor continuously

# Several topics are rivals, unless `contest = false` stands above.{hint}
{topics}
{source}"""
_TOPIC = """\
[topics.{name}]
keywords = [{name}]  # words or phrases; also found inside hashtags and handles
# exclude = []  # phrases that are false hits
# favor = []  # seeds: #hashtags, @accounts or words of its supporters
# against = []
"""
_SOURCE_HINTS = {
    "columns": ('{ text = "Tweet" }', "where a table has other names"),
    "timezone": ('"UTC"', "the zone of the files' times, where they name none"),
    "date_order": ('"dmy"', "whether 03/04/2016 is in April (dmy) or March (mdy)"),
}
# Back-dated and pinned posts lie this far from the rest, and are this rare.
_STRAY_GAP, _STRAY_SHARE = timedelta(60), 0.01


@dataclass
class _Survey:
    days: Counter[date] = field(default_factory=Counter)
    languages: Counter[str] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)
    warnings: dict[str, str] = field(default_factory=dict)  # with the first file that gave each


def draft_study(
    name: str, folder: Path, paths: Sequence[str], topics: Sequence[str], timezone: str, settings: dict[str, Any]
) -> tuple[str, list[str]]:
    """The text of a study file in `folder`, and warnings about the files. `settings` are those of its one source.

    Without `topics`, the commonest word stands in for them.
    """
    source = FileSource.model_validate({"kind": "files", "path": paths or "archive/*.jsonl.gz"} | settings)
    zone = TypeAdapter[str](Zone).validate_python(timezone)
    survey = _survey(source, zone) if paths else _Survey()
    common = [word for word, _ in survey.words.most_common(12)]
    days = _drop_strays(survey.days)
    strays = survey.days.total() - sum(survey.days[day] for day in days)
    first = min(days, default=date.today())  # noqa: DTZ011
    text = _TEMPLATE.format(
        name=_quote(name),
        timezone=_quote(zone),
        language=_quote(max(survey.languages, key=survey.languages.__getitem__, default="en")),
        start=first,
        strays=f"  # leaves out {strays} stray posts; all span {min(survey.days)} to {max(survey.days)}"
        if strays
        else "",
        end=f"end = {days[-1]}" if days else f"# end = {first}",
        hint=f"\n# The commonest words in the files: {', '.join(common)}" if common else "",
        topics="\n".join(
            _TOPIC.format(name=_quote(topic)) for topic in dict.fromkeys(topics or common[:1] or ["topic"])
        ),
        source=_draft_source(source, [_relate(path, folder) for path in source.path] if paths else source.path),
    )
    return text, [f"{origin}: {warning}" for warning, origin in survey.warnings.items()]


def _draft_source(source: FileSource, paths: Sequence[str]) -> str:
    """One source for all the files, since a day that any source lacks is partial."""
    lines = ["[[sources]]", 'kind = "files"', *(['name = "archives"'] if len(paths) > 1 else [])]
    lines.append(f"path = {_quote(paths)}  # relative to this file; * and ** are patterns")
    columns = ", ".join(f"{field} = {_quote(names)}" for field, names in source.columns.items())
    for key, (example, hint) in _SOURCE_HINTS.items():
        value = getattr(source, key)
        written = f"{{ {columns} }}" if key == "columns" else _quote(value or "")
        lines.append(f"{key} = {written}  # {hint}" if value else f"# {key} = {example}  # {hint}")
    return "\n".join(lines) + "\n"


def _survey(source: FileSource, zone: str) -> _Survey:
    survey = _Survey()
    for origin, path in find_files(source, Path.cwd()).items():
        for chunk in read_file(path, source, zone):
            times = chunk.records.loc[~chunk.records["context"], "time"].dt.tz_convert(zone).dt.tz_localize(None)
            survey.days.update({day.date(): count for day, count in times.dt.normalize().value_counts().items()})
            survey.warnings = dict.fromkeys(chunk.warnings, origin) | survey.warnings
            if chunk.rejected and not survey.days:
                first = chunk.rejected[0]
                raise StanceError(f"No record of {origin} can be read. Line {first.line}: {first.reason}.")
            if survey.languages.total() < _SAMPLE_POSTS:
                posts = chunk.records.dropna(subset="text").drop_duplicates("text").head(_SAMPLE_POSTS)
                survey.languages.update(identify_languages(posts["text"], ["en"], posts["language"]))
                for words in tokenize(posts["text"]).flat_map(content_words).to_lists():
                    survey.words.update(dict.fromkeys(words, 1))
    if not survey.days:
        raise StanceError("These files hold no public post.")
    return survey


def _drop_strays(counts: Counter[date]) -> list[date]:
    """The days in order, less the few at either end that a long gap parts from the rest."""
    days = sorted(counts)
    for _ in ("from the start", "from the end"):
        passed = accumulate(counts[day] for day in days)
        few = _STRAY_SHARE * counts.total()
        gaps = [
            at
            for at, (pair, count) in enumerate(zip(pairwise(days), passed, strict=False), 1)
            if count <= few and abs(pair[1] - pair[0]) > _STRAY_GAP
        ]
        days = days[max(gaps, default=0) :][::-1]
    return days


def _relate(path: str, folder: Path) -> str:
    return path if Path(path).expanduser().is_absolute() else os.path.relpath(path, folder)


def _quote(value: str | Sequence[str]) -> str:
    """A TOML string, or a list where there are none or several."""
    items = [value] if isinstance(value, str) else list(value)
    return json.dumps(items[0] if len(items) == 1 else items, ensure_ascii=False, indent=4 if len(items) > 3 else None)
