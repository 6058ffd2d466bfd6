"""`stance score`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from stance_tasks.cli.output import print_csv

app = typer.Typer()


@app.command(rich_help_panel="Models")
def score(
    file: Annotated[Path, typer.Argument(help="A text file with a post a line, or a CSV or TSV.", show_default=False)],
    model: Annotated[str, typer.Option(help="A stored model, as NAME or NAME@VERSION.")] = "starter",
    text: Annotated[str | None, typer.Option(help="The table's text column, if it is not `text`.")] = None,
) -> None:
    """Label posts: CSV with `label` and probabilities, a row a post. Posts in another language get no label."""
    import numpy as np

    from stance_tasks.models.sentiment import LABELS, find_subjective, score_sentiment
    from stance_tasks.pipeline.models import load_starter, pin_model
    from stance_tasks.sources.texts import read_texts
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study.definition import STARTER_MODEL
    from stance_tasks.text.language import identify_languages
    from stance_tasks.text.tokenizer import tokenize

    texts = read_texts(file, text)
    if model == STARTER_MODEL:
        scorer = load_starter()
    else:
        with open_database() as db:
            scorer = pin_model(db, model).load_sentiment(db)
    readable = texts[identify_languages(texts, [scorer.language]) == scorer.language]
    tokens = tokenize(readable)
    scores = score_sentiment(tokens, find_subjective(tokens, scorer, None), scorer)
    table = scores.probabilities.astype(float).round(6).assign(label=np.array(LABELS)[scores.sentiment + 1])
    table = table.set_index(readable.index).reindex(texts.index).assign(text=texts)[["label", *LABELS, "text"]]
    print_csv(list(table), table.astype(object).where(table.notna(), None).itertuples(index=False))
    if foreign := len(texts) - len(readable):
        print(f'{foreign:,} of {len(texts):,} posts are not in "{scorer.language}" and got no label.', file=sys.stderr)
