"""Where stance keeps its files, and where its own files are."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent


def home() -> Path:
    """The folder of the private Postgres and Airflow, created on first use."""
    folder = Path(os.environ.get("STANCE_HOME") or platformdirs.user_data_path("stance")).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def shipped(folder: str) -> Path:
    """A folder such as `sql` or `dags`: inside the package in a wheel, beside it in a checkout."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder
