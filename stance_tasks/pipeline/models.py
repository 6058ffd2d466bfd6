"""Finds and loads the models that a study names."""

import hashlib
from dataclasses import dataclass
from functools import cache

from stance_tasks.errors import StanceError
from stance_tasks.models.lstm import LstmModel
from stance_tasks.models.sentiment import LABELS, STARTER_FILE
from stance_tasks.store.database import Database
from stance_tasks.store.models import find_model, load_model
from stance_tasks.study.definition import STARTER_MODEL

_loaded: dict[str, LstmModel] = {}


@cache
def _starter_digest() -> str:
    return hashlib.sha256(STARTER_FILE.read_bytes()).hexdigest()


@cache
def load_starter() -> LstmModel:
    return LstmModel.from_bytes(STARTER_FILE.read_bytes())


@dataclass(frozen=True)
class ModelReference:
    """A name, pinned to the version it meant when the run began."""

    name: str
    digest: str

    def load_sentiment(self, db: Database, language: str | None = None) -> LstmModel:
        if self.digest not in _loaded:
            is_starter = self.name == STARTER_MODEL
            _loaded[self.digest] = load_starter() if is_starter else LstmModel.from_bytes(load_model(db, self.digest))
        model = _loaded[self.digest]
        if not set(model.labels) <= set(LABELS):
            raise StanceError(
                f'The model "{self.name}" is no sentiment model: its labels are {", ".join(model.labels)}.'
            )
        if language not in (None, model.language):
            raise StanceError(f'The model "{self.name}" reads "{model.language}", so it cannot score "{language}".')
        return model


def pin_model(db: Database, name: str) -> ModelReference:
    return ModelReference(name, _starter_digest() if name == STARTER_MODEL else find_model(db, name))
