"""Reads a study file and explains what is wrong with it."""

import difflib
import re
import tomllib
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from stance_tasks.errors import StanceError
from stance_tasks.study.definition import Study

_FORMS: dict[object, str] = {
    "name": "made of unaccented letters, digits, _ . and -, as the name of an Airflow DAG must be",
    "language": 'a language code such as "en"',
}
_SYNTAX_ADVICE = (
    ("[“”‘’„]", "Use straight quotation marks."),
    ("[\xa0\u200b\u3000]", "It holds a space that only looks like one, as text copied from a page does."),
    (r'"[^"]*\\', "In a path, write / in the place of \\."),
    (r"=\s*\d+[/.-]\d+[/.-]\d+", "Write a day as 2016-11-01."),
    (r"(?i)=\s*(true|false|yes|no)\s*(#|$)", "Write true or false, in lower case."),
    (r"=\s*\[?\s*[^\W\d]", "Put text in quotation marks."),
)


def load_study(path: Path) -> Study:
    try:
        text = path.read_text(encoding="utf-8-sig")
        settings = tomllib.loads(text)
        return Study.model_validate(settings | {"folder": path.resolve().parent})
    except OSError as error:
        raise StanceError(f"{path}: {error.strerror}. `stance init` writes a study file.") from None
    except UnicodeDecodeError:
        raise StanceError(f"{path} is not UTF-8 text, as TOML requires. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise StanceError(f"{path} is not valid TOML: {error}.{_explain_syntax(text, str(error))}") from None
    except ValidationError as error:
        problems = [problem for problem in error.errors() if not _follows_from_another(problem, error.errors())]
        raise StanceError("\n".join(f"{path}: {explain_problem(problem)}" for problem in problems)) from None


def _explain_syntax(text: str, error: str) -> str:
    """The line at fault, and the likely cause."""
    if not (number := re.search(r"at line (\d+)", error)):
        return ""
    line = text.split("\n")[int(number[1]) - 1]
    advice = next((advice for pattern, advice in _SYNTAX_ADVICE if re.search(pattern, line)), "")
    return f"\n    {line.strip()[:200]}\n{advice}".rstrip()


def _follows_from_another(problem: ErrorDetails, problems: list[ErrorDetails]) -> bool:
    """A list whose items are all wrong is also reported as too short."""
    place = problem["loc"]
    return any(other["loc"] != place and other["loc"][: len(place)] == place for other in problems) and bool(place)


def explain_problem(problem: ErrorDetails) -> str:
    parts = [part + 1 if isinstance(part, int) else part for part in problem["loc"] if part != "[key]"]
    place = ".".join(map(str, parts))
    if problem["type"] == "extra_forbidden":
        nearest = difflib.get_close_matches(str(problem["loc"][-1]).lower(), _known_keys(), n=1)
        if nearest == [problem["loc"][-1]]:
            return f"`{place}` is in the wrong section. The study's own keys go above the first [section]."
        return f"`{place}` is not a setting." + (f" Did you mean `{nearest[0]}`?" if nearest else "")
    if problem["type"] == "missing":
        return f"`{place}` is missing."
    if problem["type"] == "string_pattern_mismatch" and parts[0] in _FORMS:
        return f'`{parts[0]}`: "{problem["input"]}" is not {_FORMS[parts[0]]}.'
    if problem["type"].startswith("date_"):
        return f'`{place}`: "{problem["input"]}" is not a day in the form 2016-11-01.'
    message = problem["msg"].removeprefix("Value error, ")
    return f"`{place}`: {message}." if place else f"{message}."


def _known_keys() -> list[str]:
    schema = Study.model_json_schema()
    return sorted({key for part in (schema, *schema["$defs"].values()) for key in part.get("properties", ())})
