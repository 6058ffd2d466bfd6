"""Takes an audit's labels in, and publishes the corrected shares."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.opinion.audit import Corrected, correct_shares, measure_agreement
from stance_tasks.opinion.shares import ALL
from stance_tasks.sources.labels import LABELLERS, read_answers, read_sheet
from stance_tasks.store import audits
from stance_tasks.store.audits import Audit
from stance_tasks.store.batches import list_sealed
from stance_tasks.store.database import Database
from stance_tasks.study import Study

MIN_LABELS = 30
_CONSTANTS = {"step": "audit", "basis": "audit", "platform": ALL, "language": ALL}


@dataclass(frozen=True)
class Audited:
    """Only the labels above the `first_blank` row are `counted`; the others are `waiting`.

    `corrected` is None while they are too few. `agreement` is None unless some rows have two labels.
    """

    audit: Audit
    counted: int
    waiting: int
    first_blank: int | None
    corrected: Corrected | None
    agreement: dict[str, Any] | None


def load_labels(db: Database, study: Study, paths: list[Path]) -> Audited:
    """A second file is a second person's copy of the sheet. An empty cell leaves a stored label as it is."""
    names, sheets = zip(*map(read_sheet, paths), strict=True)
    if len(set(names)) > 1:
        raise StanceError(f"{paths[0]} and {paths[1]} are sheets of different samples. Load them one by one.")
    with db.lock("study", study.name), db.transaction():
        audit = _open_audit(db, study, names[0], paths[0])
        sources = [(paths[0], sheets[0], column, column) for column in LABELLERS]
        sources += [(path, sheet, *LABELLERS) for path, sheet in zip(paths[1:], sheets[1:], strict=True)]
        for path, sheet, column, labeller in sources:
            audits.save_labels(db, audit, labeller, read_answers(path, sheet, column, audit.answers))
        audited = _count_labels(audit, audits.load_voters(db, audit))
        if audited.corrected:
            _publish(db, study, audit, audited.corrected)
    return audited


def _open_audit(db: Database, study: Study, name: str, path: Path) -> Audit:
    audit = audits.find_audit(db, study.name, name)
    if audit is None:
        raise StanceError(f"{path} was not drawn from study {study.name} in this database.")
    if sealed := [day for day in list_sealed(db, study.name) if audit.first_day <= day <= audit.last_day]:
        raise StanceError(f"{min(sealed)} was sealed after this sample was drawn, so its audit is final.")
    if not set([audit.topic] if audit.topic else audit.answers[:-1]) <= set(study.topics):
        raise StanceError(f"The study's topics have changed since {path} was drawn. Draw a new sample.")
    return audit


def _count_labels(audit: Audit, voters: pd.DataFrame) -> Audited:
    """Skipping the hard rows would bias the sample, so only the unbroken run from the top counts."""
    first, second = (pd.Series([labels.get(name) for labels in voters["labels"]], dtype="str") for name in LABELLERS)
    labels = first.fillna(second)
    counted = int(labels.notna().cummin().sum())
    corrected = agreement = None
    if counted >= min(MIN_LABELS, len(voters)):
        numbers = pd.Index(audit.answers).get_indexer(labels[:counted])
        corrected = correct_shares(
            np.array(audit.strata), voters["stratum"].to_numpy()[:counted], numbers, len(audit.answers)
        )
    if (both := first.notna() & second.notna()).any():
        same, kappa = measure_agreement(first[both].tolist(), second[both].tolist())
        disputed = voters.loc[both & (first != second), "position"].tolist()
        agreement = {"rows": int(both.sum()), "same": same, "kappa": kappa, "disputed": disputed}
    first_blank = int(voters["position"].iloc[counted]) if counted < len(voters) else None
    return Audited(audit, counted, int(labels.notna().sum()) - counted, first_blank, corrected, agreement)


def _publish(db: Database, study: Study, audit: Audit, corrected: Corrected) -> None:
    voters, (*sides, unclear) = sum(audit.strata), corrected.fractions
    rows: list[dict[str, Any]] = [
        {"topic": topic, "share": share.value, "share_low": share.low, "share_high": share.high}
        | {"share_margin": (share.high - share.low) / 2, "undecided": unclear.value}
        for topic, share in zip([audit.topic] if audit.topic else audit.answers, corrected.shares, strict=False)
    ]
    if audit.topic:
        favor, against = sides
        rows[0] |= {"accounts": voters, "favor": favor.value, "against": against.value, "neutral": unclear.value}
        rows[0] |= {"low": favor.low, "high": favor.high, "margin": (favor.high - favor.low) / 2}
    else:
        rows = [row | {"contest_accounts": voters} for row in rows]
    key = {"span": "range", "first_day": audit.first_day, "last_day": audit.last_day, "method": "audit"}
    for row in rows:
        db.replace(
            "published.estimates",
            pd.DataFrame([row]).drop(columns="topic").assign(**_CONSTANTS, days=audit.days, unit=audit.unit),
            study=study.name,
            topic=row["topic"],
            **key,
        )
