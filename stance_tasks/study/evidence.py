"""The `[evidence]` section of a study file."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo

from stance_tasks.study.section import Language, Section

Method = Literal[
    "adaptive", "standpoint",
    "cotraining/words", "cotraining/words/balanced",
    "cotraining/vectors", "cotraining/vectors/balanced",
    "cotraining/dependencies", "cotraining/dependencies/balanced",
]  # fmt: skip


class Evidence(Section):
    method: Method = "adaptive"
    top: Annotated[int, Field(ge=1, le=500)] = 20
    lexicons: dict[Language, Path] = {}  # noqa: RUF012


def _locate_lexicons(evidence: Evidence, study: ValidationInfo) -> Evidence:
    if unused := set(evidence.lexicons) - set(study.data.get("languages", evidence.lexicons)):
        raise ValueError(f'there is a lexicon for "{min(unused)}", which `language` does not list')
    paths = {language: study.data["folder"] / path.expanduser() for language, path in evidence.lexicons.items()}
    return evidence.model_copy(update={"lexicons": paths})


EvidenceOfStudy = Annotated[Evidence, AfterValidator(_locate_lexicons)]
