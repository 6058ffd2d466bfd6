"""Finds and loads the models that a study or a command names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from stance_tasks.errors import StanceError
from stance_tasks.models.archive import SUFFIX, digest_file, unpack
from stance_tasks.models.classifier import Classifier
from stance_tasks.models.loading import load_classifier
from stance_tasks.models.lstm import LstmModel
from stance_tasks.models.sentiment import STARTER_FILE, are_sentiments
from stance_tasks.models.transformer import TransformerClassifier, digest_transformer, is_transformer
from stance_tasks.store.connecting import open_database
from stance_tasks.store.database import Database
from stance_tasks.store.models import find_model, load_model
from stance_tasks.study.definition import STARTER_MODEL, Study

_loaded: dict[str, Classifier] = {}


@cache
def load_starter() -> LstmModel:
    return LstmModel.from_bytes(STARTER_FILE.read_bytes())


def _locate(name: str, folder: Path) -> str | None:
    """The file, folder or hub name of a model that is not in the database."""
    if name == STARTER_MODEL:
        return str(STARTER_FILE)
    if name.endswith(SUFFIX) or name.startswith(".") or (is_transformer(name) and (folder / name).exists()):
        if not (folder / name).exists():
            raise StanceError(f"There is no model at {folder / name}.")
        return str((folder / name).resolve())
    return name if is_transformer(name) else None


def _load_located(location: str) -> Classifier:
    if location == str(STARTER_FILE):
        return load_starter()
    if location.endswith(SUFFIX):
        return load_classifier(location, Path(location).read_bytes())
    return TransformerClassifier(location)


@dataclass(frozen=True)
class ModelReference:
    """A name, pinned to the version it meant when the run began."""

    name: str
    digest: str
    location: str | None = None

    def load(self, db: Database) -> Classifier:
        if self.digest not in _loaded:
            _loaded[self.digest] = (
                _load_located(self.location)
                if self.location
                else load_classifier(self.name, load_model(db, self.digest))
            )
        return _loaded[self.digest]

    def load_classifier(self, db: Database, labels: Sequence[str], languages: Sequence[str]) -> Classifier:
        """A model that has these labels and reads one of these languages."""
        model = self.load(db)
        if not set(labels) <= set(model.labels):
            raise StanceError(
                f'The model "{self.name}" needs the labels {" and ".join(labels)}, and has {", ".join(model.labels)}.'
                " Train it with --rename."
            )
        if model.language not in (None, *languages):
            raise StanceError(f'The model "{self.name}" reads "{model.language}", which `language` does not list.')
        return model

    def load_sentiment(self, db: Database, language: str | None = None) -> Classifier:
        model = self.load(db)
        if not are_sentiments(model.labels):
            raise StanceError(
                f'The model "{self.name}" is no sentiment model: its labels are {", ".join(model.labels)}.'
            )
        if language and model.language not in (None, language):
            raise StanceError(f'The model "{self.name}" reads "{model.language}", so it cannot score "{language}".')
        return model


def pin_model(db: Database, name: str, folder: Path = Path()) -> ModelReference:
    """`folder` is where a relative path starts."""
    location = _locate(name, folder)
    if location is None:
        return ModelReference(name, find_model(db, name))
    digest = digest_file(Path(location)) if location.endswith(SUFFIX) else digest_transformer(location)
    return ModelReference(name, digest, location)


def pin_models(db: Database, study: Study, names: Mapping[str, str | None]) -> dict[str, ModelReference]:
    return {key: pin_model(db, name, study.folder) for key, name in names.items() if name}


def open_model(name: str) -> Classifier:
    """For a command: only a stored model needs the database."""
    if location := _locate(name, Path()):
        return _load_located(location)
    with open_database() as db:
        return pin_model(db, name).load(db)


def read_card(name: str) -> dict[str, Any]:
    """The card of a classifier or of word vectors."""
    location = _locate(name, Path())
    if location is None:
        with open_database() as db:
            return unpack(load_model(db, find_model(db, name)))[0]["card"]
    return unpack(Path(location).read_bytes())[0]["card"] if location.endswith(SUFFIX) else _load_located(location).card
