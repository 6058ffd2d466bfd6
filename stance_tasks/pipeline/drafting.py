"""Drafts a study file from what some archives hold."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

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
start = {start}
{end}  # inclusive; leave it out to monitor continuously

# Several topics are rivals, unless `contest = false` stands above.{hint}
{topics}
{sources}"""
_TOPIC = """\
[topics.{name}]
keywords = [{name}]  # words or phrases; also found inside hashtags and handles
# exclude = []  # phrases that are false hits
# favor = []  # seeds: #hashtags, @accounts or words of its supporters
# against = []
"""
_SOURCE = """\
[[sources]]
kind = "files"
path = {path}  # relative to this file; * and ** are patterns
{columns}
"""


@dataclass
class _Survey:
    days: set[date] = field(default_factory=set)
    languages: Counter[str] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)


def draft_study(
    name: str, folder: Path, paths: Sequence[str], topics: Sequence[str], timezone: str, columns: dict[str, str]
) -> str:
    """The text of a study file in `folder`. Without `topics`, the commonest word stands in for them."""
    sources = [
        FileSource.model_validate({"kind": "files", "path": path, "columns": columns}) for path in dict.fromkeys(paths)
    ]
    zone = TypeAdapter[str](Zone).validate_python(timezone)
    survey = _survey(sources, zone)
    common = [word for word, _ in survey.words.most_common(12)]
    first, last = min(survey.days, default=date.today()), max(survey.days, default=None)  # noqa: DTZ011
    mapped = ", ".join(f"{field} = {_quote(column)}" for field, column in columns.items())
    return _TEMPLATE.format(
        name=_quote(name),
        timezone=_quote(zone),
        language=_quote(max(survey.languages, key=survey.languages.__getitem__, default="en")),
        start=first,
        end=f"end = {last}" if last else f"# end = {first}",
        hint=f"\n# The commonest words in the files: {', '.join(common)}" if common else "",
        topics="\n".join(
            _TOPIC.format(name=_quote(topic)) for topic in dict.fromkeys(topics or common[:1] or ["topic"])
        ),
        sources="\n".join(
            _SOURCE.format(
                path=_quote(path),
                columns=f"columns = {{ {mapped} }}"
                if mapped
                else '# columns = { text = "Tweet" }  # where a CSV has other names',
            )
            for path in [_relate(source.path, folder) for source in sources] or ["archive/*.jsonl.gz"]
        ),
    )


def _survey(sources: Sequence[FileSource], zone: str) -> _Survey:
    survey = _Survey()
    for source in sources:
        for path in find_files(source, Path.cwd()).values():
            for chunk in read_file(path, source):
                own = chunk.records[~chunk.records["context"]]
                survey.days.update(own["time"].dt.tz_convert(zone).dt.date.unique())
                if survey.languages.total() < _SAMPLE_POSTS:
                    posts = chunk.records.dropna(subset="text").drop_duplicates("text").head(_SAMPLE_POSTS)
                    survey.languages.update(identify_languages(posts["text"], ["en"], posts["language"]))
                    for words in tokenize(posts["text"]).flat_map(content_words).to_lists():
                        survey.words.update(dict.fromkeys(words, 1))
    if sources and not survey.days:
        raise StanceError("These files hold no readable post.")
    return survey


def _relate(path: str, folder: Path) -> str:
    return path if Path(path).expanduser().is_absolute() else os.path.relpath(path, folder)


def _quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
