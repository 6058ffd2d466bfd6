"""Keeps text from running as a formula when a spreadsheet opens a CSV file."""

import re

# A plain mention or a negative number is left as it is. Python's and Arrow's engines both read this pattern.
FORMULA = r"^\s*(?:=|[+-][\d.]*[^\d.]|@[^(|]*[(|])"
_FORMULA = re.compile(FORMULA)


def defuse(cell: object) -> object:
    """Text that a spreadsheet would run gets a leading apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
