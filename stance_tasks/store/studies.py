"""The studies that a database knows."""

import json
from contextlib import suppress
from pathlib import Path

from stance_tasks.errors import StanceError
from stance_tasks.store.database import Database
from stance_tasks.study import Study, load_study


def register_study(db: Database, study: Study) -> None:
    folder = str(study.folder)
    known = db.value("SELECT folder FROM work.studies WHERE study = %s", [study.name])
    if known and known != folder and (namesake := _find_file(study.name, Path(known))):
        raise StanceError(
            f'The database already has a study "{study.name}", from {namesake}, and their posts would mix. '
            f"Give this one another `name`, or remove that one with `stance drop {study.name}`."
        )
    db.execute(
        """
        INSERT INTO work.studies (study, definition, definition_text, folder)
        VALUES (%(name)s, %(json)s, %(json)s, %(folder)s)
        ON CONFLICT (study) DO UPDATE
        SET (definition, definition_text, folder) = (excluded.definition, %(json)s, %(folder)s)
        WHERE (studies.definition_text, studies.folder) IS DISTINCT FROM (%(json)s, %(folder)s)
        """,
        {"name": study.name, "json": study.model_dump_json(by_alias=True), "folder": folder},
    )


def _find_file(name: str, folder: Path) -> Path | None:
    """None if the study has moved away."""
    with suppress(OSError):
        for path in sorted(folder.glob("*.toml")):
            with suppress(StanceError):
                if load_study(path).name == name:
                    return path
    return None


def list_studies(db: Database) -> list[Study]:
    """Each study as it last ran."""
    rows = db.rows("SELECT definition_text, folder FROM work.studies ORDER BY study")
    return [Study.model_validate(json.loads(row.definition_text) | {"folder": row.folder}) for row in rows]


def drop_study(db: Database, name: str) -> None:
    """Delete a study's records and results. Models and tombstones belong to no study, and stay."""
    tables = db.rows(
        "SELECT table_schema || '.' || table_name AS name FROM information_schema.columns"
        " WHERE table_schema IN ('work', 'published') AND column_name = 'study' ORDER BY table_name = 'studies'"
    )
    with db.lock("study", name), db.transaction():
        db.execute(
            "DELETE FROM work.records USING work.batches WHERE records.batch = batches.batch AND study = %s", [name]
        )
        for table in tables:
            db.delete(table.name, study=name)
