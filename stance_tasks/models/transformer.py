"""Hugging Face text classifiers: score with one, or fine-tune one. Needs the `transformers` extra."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

MAX_TOKENS = 96
BATCH_SIZE = 32
_HANDLE = re.compile(r"(?<!\w)@\w+")
_LINK = re.compile(r"https?://\S+")


def _encode(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    plain = [_LINK.sub("http", _HANDLE.sub("@user", text)) for text in texts]
    encoded: list[list[int]] = tokenizer(plain, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    return encoded


def _batch_by_length(encoded: list[list[int]], order: np.ndarray) -> list[np.ndarray]:
    """Batches of texts of like length, so that little work goes into padding."""
    by_length = order[np.argsort([len(encoded[row]) for row in order], kind="stable")]
    return [by_length[start : start + BATCH_SIZE] for start in range(0, len(order), BATCH_SIZE)]


def _logits(model: Any, tokenizer: Any, encoded: list[list[int]], rows: np.ndarray) -> Any:
    import torch

    inputs = tokenizer.pad({"input_ids": [encoded[row] for row in rows]}, return_tensors="pt")
    # bfloat16 is several times faster on processors that have it, and far slower on the others.
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        return model(**inputs).logits.float()


class TransformerClassifier:
    """A sequence classifier, loaded by its hub name or from a folder."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._model = AutoModelForSequenceClassification.from_pretrained(name, use_safetensors=True).eval()
        self.labels = [label for _, label in sorted(self._model.config.id2label.items())]

    def predict(self, texts: Sequence[str]) -> np.ndarray:
        """One row of class probabilities per text, in the order of `labels`."""
        import torch

        probabilities = np.zeros((len(texts), len(self.labels)), np.float32)
        encoded = _encode(self._tokenizer, texts) if texts else []
        with torch.inference_mode():
            for rows in _batch_by_length(encoded, np.arange(len(texts))):
                probabilities[rows] = _logits(self._model, self._tokenizer, encoded, rows).softmax(-1).numpy()
        return probabilities


def fine_tune(
    base: str,
    texts: Sequence[str],
    labels: Sequence[str],
    folder: Path,
    epochs: int = 1,
    seed: int = 0,
    on_batch: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Fine-tune `base` with a class-balanced loss and save it in `folder`. The embeddings stay frozen."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    classes, targets, counts = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
    tokenizer = AutoTokenizer.from_pretrained(base)
    model = AutoModelForSequenceClassification.from_pretrained(
        base, id2label=dict(enumerate(classes.tolist())), ignore_mismatched_sizes=True, use_safetensors=True
    ).train()
    model.get_input_embeddings().requires_grad_(False)
    encoded = _encode(tokenizer, texts)
    batches = []
    for _ in range(epochs):
        epoch = _batch_by_length(encoded, random.permutation(len(texts)))
        batches += [epoch[index] for index in random.permutation(len(epoch))]
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], lr=3e-5, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 16, len(batches))
    loss = torch.nn.CrossEntropyLoss(weight=torch.tensor(counts.mean() / counts, dtype=torch.float32))
    for done, rows in enumerate(batches, 1):
        loss(_logits(model, tokenizer, encoded, rows), torch.from_numpy(targets[rows])).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        on_batch(done, len(batches))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
