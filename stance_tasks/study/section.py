"""What all parts of a study file share."""

from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _find_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.strip().lower():
                return known
    raise ValueError(f'"{name}" is not a time zone; use a name such as "America/New_York" or "UTC"')


OneOrMany = BeforeValidator(_as_list)
Zone = Annotated[str, AfterValidator(_find_zone)]
Terms = Annotated[tuple[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)], ...], OneOrMany]
Language = Annotated[
    str, StringConstraints(pattern=r"^[a-z]{2,3}$"), BeforeValidator(lambda tag: str(tag).lower().split("-")[0])
]
