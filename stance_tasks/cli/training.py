"""What the `stance train` commands share: their options, their input and where the model goes."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stance_tasks.errors import StanceError

if TYPE_CHECKING:
    import pandas as pd
    from gensim.models import KeyedVectors

    from stance_tasks.sources.texts import Labelling

Source = Annotated[Path, typer.Argument(metavar="FILE", help="A table, or a study file for its collected posts.")]
Name = Annotated[str, typer.Option(help="What studies and --model will call it.", show_default=False)]
TextColumn = Annotated[str | None, typer.Option(help="The text column, if it is not `text`.")]
LabelColumn = Annotated[str | None, typer.Option(help="The label column, if it is not `label`.")]
Labels = Annotated[Path | None, typer.Option(help="For a study: a table of `post` ids and their labels.")]
Group = Annotated[str | None, typer.Option(help="A column, such as the author, whose posts stay in one fold.")]
Where = Annotated[list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Use only these rows.")]
Rename = Annotated[list[str] | None, typer.Option(metavar="OLD=NEW", help="Rename a label, such as leave=favor.")]
Language = Annotated[str | None, typer.Option(help="The posts' language, such as es, or `any`. By default detected.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="The random seed.")]
Out = Annotated[Path | None, typer.Option(help="Write the model to this .safetensors file and not to the database.")]
Vectors = Annotated[str | None, typer.Option(help="General vectors to blend in: stored, GloVe or word2vec.")]
Alpha = Annotated[float, typer.Option(min=0, max=1, help="The weight of the posts' own vectors against --vectors.")]

_SAMPLE = 500
_ONE_LANGUAGE = 0.9


def _split_pairs(option: str, pairs: Iterable[str] | None) -> dict[str, str]:
    parts = [pair.partition("=") for pair in pairs or ()]
    for key, equals, _ in parts:
        if not equals:
            raise StanceError(f'{option} takes two values with "=" between them, not "{key}".')
    return {key.strip(): value.strip() for key, _, value in parts}


def describe_labels(
    text: str | None, label: str | None, group: str | None, where: list[str] | None, rename: list[str] | None
) -> "Labelling":
    from stance_tasks.sources.texts import Labelling

    return Labelling(
        text or "text", label or "label", group, _split_pairs("--where", where), _split_pairs("--rename", rename)
    )


def is_study(file: Path) -> bool:
    return file.suffix.lower() == ".toml"


def read_unlabelled(file: Path, text: str | None, language: str | None) -> "pd.Series":
    from stance_tasks.pipeline.inquiries.corpus import read_corpus
    from stance_tasks.sources.texts import read_texts
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    if not is_study(file):
        return read_texts(file, text)
    study = load_study(file)
    if language is None and len(study.languages) > 1:
        raise StanceError(f"Study {study.name} has several languages. Choose one with --language.")
    with open_database() as db:
        return read_corpus(db, study, language or study.languages[0])


def read_labelled(file: Path, labelling: "Labelling", labels: Path | None = None) -> "pd.DataFrame":
    from stance_tasks.pipeline.inquiries.corpus import look_up_texts
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    if is_study(file) != bool(labels):
        raise StanceError("A study file and --labels go together: the labels name the study's posts by `post` id.")
    if not labels:
        return labelling.read(file)
    posts = replace(labelling, text="post").read(labels)
    with open_database() as db:
        texts = look_up_texts(db, load_study(file), posts["text"])
    if missing := int(texts.isna().sum()):
        first = posts["text"][texts.isna()].iloc[0]
        print(f'The study does not hold {missing:,} of the {len(posts):,} labelled posts, such as "{first}".')
    return posts.assign(text=texts).dropna(subset="text")


def choose_language(texts: "pd.Series", given: str | None) -> str | None:
    """The given language, or that of nine in ten posts. None stands for any."""
    from stance_tasks.text.language import identify_languages

    if given:
        language = re.split("[-_]", given.strip().lower())[0]
        if not re.fullmatch("[a-z]{2,3}", language):
            raise StanceError(f'"{given}" is not a language code such as en, es or zh.')
        return None if language == "any" else language
    sample = texts.sample(min(len(texts), _SAMPLE), random_state=0)
    commonest = str(identify_languages(sample, ["en"]).mode().iloc[0])
    if (identify_languages(sample, [commonest]) == commonest).mean() >= _ONE_LANGUAGE:
        print(f'The posts are in "{commonest}".')
        return commonest
    print("The posts are in several languages, so the model will be given posts in any. --language chooses one.")
    return None


def load_vectors(name: str | None, max_words: int) -> "KeyedVectors | None":
    from stance_tasks.models.archive import SUFFIX
    from stance_tasks.models.vectors import read_vectors, unpack_vectors
    from stance_tasks.store.connecting import open_database
    from stance_tasks.store.models import find_model, load_model

    if name is None:
        return None
    if Path(name).is_file():
        return unpack_vectors(Path(name).read_bytes()) if name.endswith(SUFFIX) else read_vectors(Path(name), max_words)
    with open_database() as db:
        return unpack_vectors(load_model(db, find_model(db, name)))


def check_destination(name: str, out: Path | None) -> None:
    """Fail now rather than after training."""
    from stance_tasks.models.archive import SUFFIX
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study.definition import STARTER_MODEL

    if out:
        if out.suffix != SUFFIX or not out.parent.is_dir():
            raise StanceError(f"--out must be a {SUFFIX} file in a folder that exists, and {out} is not.")
        return
    if name == STARTER_MODEL or name.endswith(SUFFIX) or not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise StanceError(f'"{name}" cannot name a model. Use letters, digits, "-", "_" and ".", and not "starter".')
    with open_database():
        pass


def describe_data(file: Path, posts: "pd.DataFrame", language: str | None, seed: int) -> dict[str, Any]:
    """The part of a card that says what a model was trained on."""
    import hashlib

    digest = hashlib.sha256(posts.drop(columns="group", errors="ignore").to_csv(index=False).encode()).hexdigest()
    labels = {"labels": posts["label"].value_counts().sort_index().to_dict()} if "label" in posts else {}
    return {"data": {"file": file.name, "sha256": digest}, "language": language, "seed": seed} | labels


def store(name: str, out: Path | None, data: bytes, card: dict[str, Any]) -> None:
    from stance_tasks.store.connecting import open_database
    from stance_tasks.store.models import save_model

    if out:
        out.write_bytes(data)
        print(f"\nWrote {out}.")
        return
    with open_database() as db:
        print(f"\nStored {name}@{save_model(db, name, data, card)}. `stance models show {name}` prints its card.")
