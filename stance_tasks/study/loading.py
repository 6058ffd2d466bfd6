"""Reads a study file and explains what is wrong with it."""

import difflib
import tomllib
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from stance_tasks.errors import StanceError
from stance_tasks.study.definition import Study


def load_study(path: Path) -> Study:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Study.model_validate(settings | {"folder": path.resolve().parent})
    except OSError as error:
        raise StanceError(f"{path}: {error.strerror}. `stance init` writes a study file.") from None
    except UnicodeDecodeError:
        raise StanceError(f"{path} is not UTF-8 text, as TOML requires. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise StanceError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        problems = [problem for problem in error.errors() if not _follows_from_another(problem, error.errors())]
        raise StanceError("\n".join(f"{path}: {_explain(problem)}" for problem in problems)) from None


def _follows_from_another(problem: ErrorDetails, problems: list[ErrorDetails]) -> bool:
    """A list whose items are all wrong is also reported as too short."""
    place = problem["loc"]
    return any(other["loc"] != place and other["loc"][: len(place)] == place for other in problems) and bool(place)


def _explain(problem: ErrorDetails) -> str:
    place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
    if problem["type"] == "extra_forbidden":
        nearest = difflib.get_close_matches(str(problem["loc"][-1]).lower(), _known_keys(), n=1)
        if nearest == [problem["loc"][-1]]:
            return f"`{place}` is in the wrong section. The study's own keys go above the first [section]."
        return f"`{place}` is not a setting." + (f" Did you mean `{nearest[0]}`?" if nearest else "")
    if problem["type"] == "missing":
        return f"`{place}` is missing."
    message = problem["msg"].removeprefix("Value error, ")
    return f"`{place}`: {message}." if place else f"{message}."


def _known_keys() -> list[str]:
    schema = Study.model_json_schema()
    return sorted({key for part in (schema, *schema["$defs"].values()) for key in part.get("properties", ())})
