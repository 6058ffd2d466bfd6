"""How studies are found and named in Airflow."""

from pathlib import Path


def dag_id(study: str) -> str:
    return f"measure_{study}"


def find_studies(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.toml") if path.name != "pyproject.toml")
