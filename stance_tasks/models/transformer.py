"""Hugging Face models: score with a classifier, encode posts, or fine-tune. Needs the `transformers` extra."""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.models.archive import digest_file
from stance_tasks.models.classifier import Progress

MAX_TOKENS = 96
BATCH_SIZE = 32
# No pickled weights and no Python, so that loading runs none of the publisher's code.
_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.codes"]
_HANDLE = re.compile(r"(?<!\w)@\w+")
_LINK = re.compile(r"https?://\S+")


def is_transformer(name: str) -> bool:
    """Hub names and folders have a slash, and stored models have none."""
    return "/" in name


def _import_transformers() -> Any:
    try:
        import torch  # noqa: F401
        import transformers
    except ImportError:
        raise StanceError('Hugging Face models need an extra. In the clone: pip install ".[transformers]".') from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


@cache
def find_folder(name: str) -> Path:
    """A folder as it is. `owner/name[@revision]` is downloaded once and then taken from the hub's cache."""
    _import_transformers()
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    folder = Path(name)
    if not folder.is_dir():
        if name.startswith((".", "/")):
            raise StanceError(f"There is no folder {name}.")
        repository, _, revision = name.partition("@")
        try:
            cached = try_to_load_from_cache(repository, "model.safetensors", revision=revision or None)
            folder = (
                Path(cached).parent
                if isinstance(cached, str)
                else Path(
                    snapshot_download(
                        repository, revision=revision or None, allow_patterns=_FILES, ignore_patterns="*/*"
                    )
                )
            )
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise StanceError(f'"{name}" is no folder, and the Hugging Face hub did not give it: {cause}') from None
    if not any(folder.glob("*.safetensors")):
        raise StanceError(f'"{name}" has no .safetensors weights. Other formats can run code, so they are not loaded.')
    return folder


def digest_transformer(name: str) -> str:
    """A hash of the weights and their configuration."""
    folder = find_folder(name)
    files = sorted([*folder.glob("*.safetensors"), folder / "config.json"])
    return hashlib.sha256("".join(map(digest_file, files)).encode()).hexdigest()


def _load(name: str, auto_class: str, **options: object) -> tuple[Any, Any]:
    transformers, folder = _import_transformers(), find_folder(name)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        model = getattr(transformers, auto_class).from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, **options
        )
    except ValueError as error:
        raise StanceError(f'Cannot load "{name}": {str(error).strip().splitlines()[0]}') from None
    return tokenizer, model


def _tokenize(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    plain = [_LINK.sub("http", _HANDLE.sub("@user", text)) for text in texts]
    return tokenizer(plain, truncation=True, max_length=MAX_TOKENS)["input_ids"] if plain else []


def _batch_by_length(encoded: list[list[int]], order: np.ndarray) -> list[np.ndarray]:
    """Batches of texts of like length, so that little work goes into padding."""
    by_length = order[np.argsort([len(encoded[row]) for row in order], kind="stable")]
    return [by_length[start : start + BATCH_SIZE] for start in range(0, len(order), BATCH_SIZE)]


def _run(model: Any, tokenizer: Any, encoded: list[list[int]], rows: np.ndarray) -> tuple[Any, Any]:
    """The model's output for these rows, and the mask of what is not padding."""
    import torch

    inputs = tokenizer.pad({"input_ids": [encoded[row] for row in rows]}, return_tensors="pt")
    # bfloat16 is several times faster on processors that have it, and far slower on the others.
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        return model(**inputs), inputs["attention_mask"]


def _infer(tokenizer: Any, model: Any, texts: Sequence[str], width: int, read: Callable[[Any, Any], Any]) -> np.ndarray:
    import torch

    results = np.zeros((len(texts), width), np.float32)
    encoded = _tokenize(tokenizer, texts)
    with torch.inference_mode():
        for rows in _batch_by_length(encoded, np.arange(len(texts))):
            results[rows] = read(*_run(model, tokenizer, encoded, rows)).numpy()
    return results


class TransformerClassifier:
    """A sequence classifier, loaded by its hub name or from a folder."""

    balance = 1.0

    def __init__(self, name: str) -> None:
        self._tokenizer, (self._model, loading) = _load(
            name, "AutoModelForSequenceClassification", output_loading_info=True
        )
        # The library fills a missing head with random weights.
        if loading["missing_keys"] or self._model.config.num_labels < 2:
            raise StanceError(f'"{name}" is not a trained classifier. `stance train transformer` makes one of it.')
        config = self._model.config
        self.labels: list[str] = [label.lower() for _, label in sorted(config.id2label.items())]
        self.card: dict[str, Any] = getattr(config, "stance_card", {})
        self.language: str | None = self.card.get("language")

    def classify(self, texts: pd.Series) -> np.ndarray:
        def probabilities(output: Any, _: Any) -> Any:
            return output.logits.float().softmax(-1)

        return _infer(self._tokenizer, self._model, list(texts), len(self.labels), probabilities)


class Encoder:
    """Gives each post the mean of a model's last hidden states. With `remember`, a post is read only once."""

    def __init__(self, name: str, remember: bool = False) -> None:
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name
        self.digest = digest_transformer(self.name)
        self._remember = remember
        self._known: dict[str, np.ndarray] = {}

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        return _load(self.name, "AutoModel")

    def encode(self, texts: pd.Series) -> np.ndarray:
        def mean_state(output: Any, mask: Any) -> Any:
            return (output.last_hidden_state.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

        tokenizer, model = self._parts
        known = self._known if self._remember else {}
        new = [text for text in texts.unique() if text not in known]
        known.update(zip(new, _infer(tokenizer, model, new, model.config.hidden_size, mean_state), strict=True))
        return np.array([known[text] for text in texts])


def fine_tune(
    base: str, posts: pd.DataFrame, folder: Path, epochs: int = 1, seed: int = 0, progress: Progress = lambda *_: None
) -> None:
    """Fine-tune `base` with a class-balanced loss and save it in `folder`. The embeddings stay frozen."""
    transformers = _import_transformers()
    import torch

    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    classes, targets, counts = np.unique(posts["label"].to_numpy(str), return_inverse=True, return_counts=True)
    tokenizer, model = _load(
        base,
        "AutoModelForSequenceClassification",
        id2label=dict(enumerate(classes.tolist())),
        label2id={label: number for number, label in enumerate(classes.tolist())},
        ignore_mismatched_sizes=True,
    )
    model.train().get_input_embeddings().requires_grad_(False)
    encoded = _tokenize(tokenizer, list(posts["text"]))
    batches = []
    for _ in range(epochs):
        epoch = _batch_by_length(encoded, random.permutation(len(posts)))
        batches += [epoch[index] for index in random.permutation(len(epoch))]
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], lr=3e-5, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, len(batches) // 16, len(batches))
    loss = torch.nn.CrossEntropyLoss(weight=torch.tensor(counts.mean() / counts, dtype=torch.float32))
    for done, rows in enumerate(batches, 1):
        output, _ = _run(model, tokenizer, encoded, rows)
        loss(output.logits.float(), torch.from_numpy(targets[rows])).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        progress("Fine-tuning, batch", done, len(batches))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def save_card(folder: Path, card: dict[str, Any]) -> None:
    config = _import_transformers().AutoConfig.from_pretrained(folder)
    config.stance_card = card
    config.save_pretrained(folder)
