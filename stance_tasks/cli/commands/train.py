"""`stance train`."""

from pathlib import Path
from typing import Annotated

import typer

from stance_tasks.errors import StanceError

app = typer.Typer()
train = typer.Typer(help="Train and store a model.", no_args_is_help=True)
app.add_typer(train, name="train", rich_help_panel="Models")


@train.command()
def sentiment(
    file: Annotated[Path, typer.Argument(help="A table of posts labelled negative, neutral or positive.")],
    name: Annotated[str, typer.Option(help="What a study's [models] will call it.")],
    text: Annotated[str, typer.Option(help="The text column.")] = "text",
    label: Annotated[str, typer.Option(help="The label column.")] = "label",
    language: Annotated[str, typer.Option(help="The language of the posts.")] = "en",
    validation: Annotated[Path | None, typer.Option(help="Posts that decide when to stop. By default a tenth.")] = None,
    unlabelled: Annotated[Path | None, typer.Option(help="More posts for the word vectors, one a line.")] = None,
    seed: Annotated[int, typer.Option(help="The random seed.")] = 0,
    out: Annotated[Path | None, typer.Option(help="Write the model to this file and not to the database.")] = None,
) -> None:
    """Train skip-gram vectors, and an LSTM on them."""
    import pandas as pd

    from stance_tasks.models.sentiment import LABELS
    from stance_tasks.models.training import Recipe, train_lstm
    from stance_tasks.sources.texts import read_columns, read_texts
    from stance_tasks.store.connecting import open_database
    from stance_tasks.store.models import save_model

    def read_labelled(path: Path) -> pd.DataFrame:
        posts = read_columns(path, [text, label]).set_axis(["text", "label"], axis=1).dropna()
        posts["label"] = posts["label"].str.strip().str.lower()
        if unknown := set(posts["label"]) - set(LABELS):
            raise StanceError(f'{path}: "{min(unknown)}" is not a sentiment. Use {", ".join(LABELS)}.')
        return posts

    posts = read_labelled(file)
    held_out = read_labelled(validation) if validation else posts.sample(frac=0.1, random_state=seed)
    posts = posts[~posts["text"].isin(held_out["text"])]
    more = read_texts(unlabelled, None) if unlabelled else pd.Series(dtype="str")
    model = train_lstm(posts, held_out, more, language, Recipe(seed=seed), print)
    if out:
        out.write_bytes(model.to_bytes())
        return
    with open_database() as db:
        print(f"Stored {name}@{save_model(db, name, model.to_bytes(), model.card)}.")
