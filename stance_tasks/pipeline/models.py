"""Finds and loads the models that a study names."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from stance_tasks.errors import StanceError
from stance_tasks.models.classifier import Classifier
from stance_tasks.models.lstm import LstmModel
from stance_tasks.models.sentiment import LABELS, STARTER_FILE
from stance_tasks.store.database import Database
from stance_tasks.store.models import find_model, load_model
from stance_tasks.study.definition import STARTER_MODEL, Study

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

    def load(self, db: Database) -> LstmModel:
        if self.digest not in _loaded:
            is_starter = self.name == STARTER_MODEL
            _loaded[self.digest] = load_starter() if is_starter else LstmModel.from_bytes(load_model(db, self.digest))
        return _loaded[self.digest]

    def load_classifier(self, db: Database, labels: Sequence[str], languages: Sequence[str]) -> Classifier:
        """A model that has these labels and reads one of these languages."""
        model = self.load(db)
        if not set(labels) <= set(model.labels):
            raise StanceError(
                f'The model "{self.name}" needs the labels {" and ".join(labels)}, and has {", ".join(model.labels)}.'
            )
        if model.language not in (None, *languages):
            raise StanceError(f'The model "{self.name}" reads "{model.language}", which `language` does not list.')
        return model

    def load_sentiment(self, db: Database, language: str | None = None) -> LstmModel:
        model = self.load(db)
        if not set(model.labels) <= set(LABELS):
            raise StanceError(
                f'The model "{self.name}" is no sentiment model: its labels are {", ".join(model.labels)}.'
            )
        if language not in (None, model.language):
            raise StanceError(f'The model "{self.name}" reads "{model.language}", so it cannot score "{language}".')
        return model


def pin_model(db: Database, name: str) -> ModelReference:
    return ModelReference(name, _starter_digest() if name == STARTER_MODEL else find_model(db, name))


def pin_models(db: Database, study: Study, names: Mapping[str, str | None]) -> dict[str, ModelReference]:
    return {key: pin_model(db, name) for key, name in names.items() if name}
