"""Settles the opt-in breakdown by gender. An account's inferred gender exists only in memory, while it is counted."""

from collections.abc import Sequence

import pandas as pd

from stance_tasks.models.classifier import Classifier, lean
from stance_tasks.models.metrics import find_held_out_scores
from stance_tasks.opinion.gender import GENDERS, break_down_by_gender, guess_genders
from stance_tasks.pipeline.models import pin_model
from stance_tasks.pipeline.settling.ballots import list_settings, load_ballots
from stance_tasks.pipeline.settling.period import trace_period
from stance_tasks.pipeline.settling.settlement import PublishedDay, Settlement, join_accounts, select_period


def settle_gender(settlement: Settlement) -> None:
    db, study, days = settlement.db, settlement.study, select_period(settlement.study, settlement.days)
    wanted = study.gender
    references = [pin_model(db, name, study.folder) for name in wanted.classifiers] if wanted else []
    made_of = wanted and (list_settings(study), trace_period(settlement, study.window_days - 1))
    with settlement.renewing("gender", [], wanted, [it.digest for it in references], made_of) as stale:
        if not stale or (wanted and settlement.sealed and not days):
            return
        db.delete("published.gender", study=study.name)
        if not (wanted and days):
            return
        models = [reference.load_classifier(db, GENDERS, study.languages) for reference in references]
        counted = load_ballots(db, study, join_accounts(days))
        genders = guess_genders(pd.concat([_lean_by_post(day, models) for day in counted.days]))
        rows = break_down_by_gender(study, counted.ballots, genders, wanted.min_cell)
        accuracies = pd.Series([find_held_out_scores(model.card).get("accuracy") for model in models], dtype=float)
        rows = rows.assign(basis=rows["topic"].map(counted.bases), accuracy=accuracies.min(skipna=False))
        db.insert("published.gender", rows, study=study.name, first_day=days[0].date, last_day=days[-1].date)


def _lean_by_post(day: PublishedDay, models: Sequence[Classifier]) -> pd.Series:
    """P(female) − P(male) of the day's own posts, by account. Each goes to the first model that reads its language."""
    posts = day.frame("posts", ["account", "unit", "context", "text"]).join(day.frame("texts", ["language"]))
    posts = posts[(posts["unit"] == "account") & ~posts["context"]].set_index("account")
    leans = []
    for model in models:
        readable = posts["language"].isin([model.language] if model.language else day.study.languages)
        leans.append(lean(model, posts["text"][readable], *GENDERS))
        posts = posts[~readable]
    return pd.concat(leans)
