"""How dates, topics and figures are written for people."""

from datetime import date


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def days(first: date, last: date) -> str:
    if first == last:
        return day(last)
    if first.year != last.year:
        return f"{day(first)} to {day(last)}"
    return f"{first.day} to {day(last)}" if first.month == last.month else f"{first.day} {first:%b} to {day(last)}"


def name(topic: str) -> str:
    return (topic[:1].upper() + topic[1:]).replace("_", " ")


def percent(fraction: float | None, digits: int = 0) -> str:
    return "–" if fraction is None else f"{fraction:.{digits}%}"


def points(change: float) -> str:
    return f"{round(change * 100, 1) or 0:+.1f}".replace("-", "−")


def grouped(number: int | None) -> str:
    return "–" if number is None else f"{number:,}"


def sides(basis: str) -> tuple[str, str]:
    """What favor and against are called. Tone is not stance."""
    return ("positive", "negative") if basis == "tone" else ("in favor", "against")
