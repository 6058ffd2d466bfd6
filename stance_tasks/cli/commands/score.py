"""`stance score` and `stance models`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stance_tasks.cli import training as shared
from stance_tasks.cli.cards import print_scores
from stance_tasks.cli.options import AsJson
from stance_tasks.cli.output import print_csv, print_json, print_table, progress_bar
from stance_tasks.errors import StanceError

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()
models = typer.Typer(help="List the models, show one's card, or test one.", no_args_is_help=True)
app.add_typer(models, name="models", rich_help_panel="Models")

_MODEL = "NAME[@VERSION], a .safetensors file, or a Hugging Face OWNER/NAME or ./FOLDER."
Model = Annotated[str, typer.Argument(help=_MODEL, show_default=False)]


def _label(texts: "pd.Series", name: str) -> "pd.DataFrame":
    from stance_tasks.models.labelling import label_posts
    from stance_tasks.pipeline.models import open_model

    model = open_model(name)
    with progress_bar() as progress:
        table = label_posts(texts, model, progress)
    if foreign := table.iloc[:, 0].isna().sum():
        print(f'{foreign:,} of {len(texts):,} posts are not in "{model.language}" and got no label.', file=sys.stderr)
    return table


@app.command(rich_help_panel="Models")
def score(
    file: Annotated[Path, typer.Argument(help="A text file with a post a line, or a table.", show_default=False)],
    model: Annotated[str, typer.Option(help=_MODEL)] = "starter",
    text: shared.TextColumn = None,
) -> None:
    """Label posts: CSV with `label` and probabilities, a row a post. Posts in another language get no label."""
    from stance_tasks.sources.texts import read_texts

    texts = read_texts(file, text)
    table = _label(texts, model).round(6).astype(object)
    rows = table.where(table.notna(), None).itertuples(index=False, name=None)
    print_csv([*table, "text"], ((*row, post) for row, post in zip(rows, texts.tolist(), strict=True)))


@models.command("list")
def list_models() -> None:
    """Every stored version, with the score that it was chosen by."""
    from stance_tasks.models.metrics import choose_metric, find_held_out_scores
    from stance_tasks.pipeline.models import load_starter
    from stance_tasks.store.connecting import open_database
    from stance_tasks.store.models import list_versions

    with open_database() as db:
        versions = [(f"{it.name}@{it.version}", it.trained_at.date(), it.card) for it in list_versions(db)]
    rows = []
    for name, trained, card in [("starter", None, load_starter().card), *versions]:
        labels = list(card.get("labels", []))
        metric = choose_metric(labels)
        scores = find_held_out_scores(card)
        held_out = f"{metric} {scores[metric]:.3f}" if metric in scores else None
        rows.append([name, card.get("architecture"), card.get("language"), labels, held_out, trained])
    print_table(["model", "architecture", "language", "labels", "held-out score", "trained"], rows)


@models.command()
def show(model: Model) -> None:
    """A model's card as JSON: its data, settings and scores."""
    from stance_tasks.pipeline.models import read_card

    print_json(read_card(model))


@models.command("test")
def measure_model(
    model: Model,
    file: shared.Source,
    text: shared.TextColumn = None,
    label: shared.LabelColumn = None,
    labels: shared.Labels = None,
    rename: shared.Rename = None,
    where: shared.Where = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model on labelled posts that it was not trained on. A post that gets no label counts as wrong."""
    import numpy as np

    from stance_tasks.models.metrics import measure, measure_classes

    posts = shared.read_labelled(file, shared.describe_labels(text, label, None, where, rename), labels)
    table, truth = _label(posts["text"], model), posts["label"]
    if unknown := set(truth) - set(table.columns[1:]):
        known = ", ".join(table.columns[1:])
        raise StanceError(f'The model has no label "{min(unknown)}". Map it onto one of {known} with --rename.')
    predicted = table.iloc[:, 0].fillna("").to_numpy(str)
    scores, by_label = measure(truth, predicted), measure_classes(truth, predicted).to_dict("index")
    majority = measure(truth, np.full(len(truth), truth.mode().iloc[0]))
    if as_json:
        print_json(scores | {"by_label": by_label, "majority": majority})
        return
    print_scores(f"On {len(posts):,} posts", "model", {model: scores, "majority": majority})
    print_scores(model, "label", by_label)
