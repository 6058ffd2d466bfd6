"""The opt-in breakdown by inferred gender."""

from typing import Annotated

from pydantic import Field

from stance_tasks.study.section import Section, Terms

SMALLEST_CELL = 10


class Gender(Section):
    """`classifiers` names one model per language. No count of accounts under `min_cell` can be read from the result."""

    classifiers: Annotated[Terms, Field(min_length=1)]
    min_cell: Annotated[int, Field(ge=SMALLEST_CELL)] = 30
