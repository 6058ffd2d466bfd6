"""Finds and loads the sentiment lexicons that a study needs."""

import hashlib
import logging
from pathlib import Path

from stance_tasks.errors import StanceError
from stance_tasks.sources.lexicons import fetch_ntusd, list_lexicon_files, read_lexicon
from stance_tasks.sources.opening import open_bytes
from stance_tasks.study import Study
from stance_tasks.text.lexicon import Lexicon


def find_lexicons(study: Study) -> dict[str, Path]:
    """The study's own files and, for Chinese, NTUSD. English needs none."""
    paths = dict(study.evidence.lexicons)
    if "zh" in study.languages and "zh" not in paths:
        try:
            paths["zh"] = fetch_ntusd()
        except StanceError as error:
            if study.evidence.method == "standpoint":
                raise
            logging.getLogger(__name__).warning("%s Until then, Chinese evidence rests on the seeds alone.", error)
    if study.evidence.method == "standpoint" and (lacking := set(study.languages) - {"en", *paths}):
        raise StanceError(
            f'The standpoint method needs a lexicon for "{min(lacking)}": name one in [evidence.lexicons].'
        )
    return paths


def digest_lexicons(paths: dict[str, Path]) -> list[tuple[str, str]]:
    digests = []
    for language, path in sorted(paths.items()):
        for file in list_lexicon_files(path):
            with open_bytes(file) as stream:
                digests.append((language, hashlib.sha256(stream.read()).hexdigest()))
    return digests


def load_lexicons(paths: dict[str, Path]) -> dict[str, Lexicon]:
    return {language: read_lexicon(path, language) for language, path in paths.items()}
