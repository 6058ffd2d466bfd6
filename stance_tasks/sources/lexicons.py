"""Reads sentiment lexicons: the user's own table, or NTUSD for Chinese."""

import math
from pathlib import Path
from urllib.parse import quote

from stance_tasks.errors import StanceError
from stance_tasks.paths import home
from stance_tasks.sources.opening import open_bytes
from stance_tasks.sources.tables import read_table
from stance_tasks.text.chinese import is_function_word
from stance_tasks.text.lexicon import CHINESE_NEGATIONS, Lexicon

NTUSD_URL = "https://raw.githubusercontent.com/ntunlplab/NTUSD/a25ab90f13e483d0786230ac3e016858176f54bd/data/"
NTUSD_FILES = {
    "正面詞無重複_9365詞.txt": "dfd9529685fb16fda17bf71b017774aafa399d6535aa0de538fac66d3eb8317b",
    "負面詞無重複_11230詞.txt": "dbb3a5add5da9d58f82eb67dbae8b470fbb656e48a2bd72580983a97f50374dc",
}
# The sizes that VADER gives to words such as "good" and "bad", so that one cut-off serves every language.
_NAMED_SCORES = {"positive": 2.0, "negative": -2.0}


def list_lexicon_files(path: Path) -> list[Path]:
    """A table or, in a folder, NTUSD's lists of positive and of negative words."""
    if not path.is_dir():
        return [path]
    found = [min(path.rglob(f"{name[:3]}*.txt*"), default=None) for name in NTUSD_FILES]
    if None in found:
        raise StanceError(f"{path} does not hold NTUSD's files, {' and '.join(NTUSD_FILES)}.")
    return [file for file in found if file]


def read_lexicon(path: Path, language: str) -> Lexicon:
    return _read_ntusd(*list_lexicon_files(path)) if path.is_dir() else _read_table(path, language)


def _read_table(path: Path, language: str) -> Lexicon:
    scores, negations = {}, CHINESE_NEGATIONS.split() if language == "zh" else []
    for line, word, score in read_table(path, ["word", "score"])[["word", "score"]].fillna("").itertuples():
        named = score.strip().lower()
        if named == "negation":
            negations.append(word.strip())
            continue
        try:
            scores[word] = _NAMED_SCORES.get(named) or float(named.replace(",", ".").replace("−", "-"))
        except ValueError:
            scores[word] = math.nan
        if not math.isfinite(scores[word]):
            raise StanceError(f'{path}, line {line}: "{score}" is not a number, positive, negative or negation.')
    return Lexicon(scores, negations)


def _read_ntusd(positive: Path, negative: Path) -> Lexicon:
    scores: dict[str, float] = {}
    for path, score in zip((positive, negative), _NAMED_SCORES.values(), strict=True):
        with open_bytes(path) as stream:
            data = stream.read()
        try:
            words = set(data.decode("cp950").split())
        except UnicodeDecodeError:
            raise StanceError(f"{path} is not in Big5 (cp950), as NTUSD is published. Use an unchanged copy.") from None
        scores |= {word: scores.get(word, 0.0) + score for word in sorted(words)}
    # NTUSD lists "very" and "already" as positive, which would cancel "dangerous".
    scores = {word: 0.0 if is_function_word(word) else score for word, score in scores.items()}
    return Lexicon(scores, CHINESE_NEGATIONS.split())


def fetch_ntusd() -> Path:
    """The folder of NTUSD, which is downloaded on first use."""
    import pooch

    folder = home() / "ntusd"
    try:
        for name, digest in NTUSD_FILES.items():
            pooch.retrieve(NTUSD_URL + quote(name), f"sha256:{digest}", name, folder)
    except (OSError, ValueError) as error:
        raise StanceError(
            f"Could not download the Chinese lexicon NTUSD ({type(error).__name__}). Get github.com/ntunlplab/NTUSD "
            'and name its folder in the study file: [evidence] lexicons = { zh = "NTUSD" }.'
        ) from None
    return folder
