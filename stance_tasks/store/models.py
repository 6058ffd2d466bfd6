"""Models, stored by content hash under versioned names."""

import hashlib
from typing import Any

from psycopg2.extras import Json

from stance_tasks.errors import StanceError
from stance_tasks.store.database import Database


def save_model(db: Database, name: str, data: bytes, card: dict[str, Any]) -> int:
    """Store a new version of `name` and return its number."""
    digest = hashlib.sha256(data).hexdigest()
    with db.lock("models"), db.transaction():
        db.execute("INSERT INTO work.models VALUES (%s, %s, %s) ON CONFLICT DO NOTHING", [digest, Json(card), data])
        return db.value(
            "INSERT INTO work.model_versions (name, version, digest)"
            " SELECT %(name)s, coalesce(max(version), 0) + 1, %(digest)s FROM work.model_versions WHERE name = %(name)s"
            " RETURNING version",
            {"name": name, "digest": digest},
        )


def find_model(db: Database, reference: str) -> str:
    """The digest of `name@version`, or of the newest version of `name`."""
    digest = db.value(
        "SELECT digest FROM work.model_versions WHERE %s IN (name, name || '@' || version) ORDER BY version DESC",
        [reference],
    )
    if digest is None:
        names = db.value("SELECT string_agg(DISTINCT name, ', ') FROM work.model_versions")
        raise StanceError(
            f'There is no model "{reference}". Stored models: {names or "none"}. `stance train` makes one.'
            " A folder or a Hugging Face name has a slash."
        )
    return digest


def load_model(db: Database, digest: str) -> bytes:
    return bytes(db.value("SELECT data FROM work.models WHERE digest = %s", [digest]))


def list_versions(db: Database) -> list[Any]:
    return db.rows(
        "SELECT name, version, trained_at, card FROM work.model_versions JOIN work.models USING (digest) ORDER BY 1, 2"
    )
