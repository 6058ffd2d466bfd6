"""`stance train`."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from stance_tasks.cli import training as shared
from stance_tasks.cli.cards import print_card
from stance_tasks.cli.output import progress_bar
from stance_tasks.errors import StanceError

app = typer.Typer()
train = typer.Typer(help="Train and store a model.", no_args_is_help=True)
app.add_typer(train, name="train", rich_help_panel="Models")

Preset = Annotated[Literal["default", "paper"], typer.Option(help="`paper` is the first paper's recipe.")]
Posts = Annotated[
    Path, typer.Argument(metavar="FILE", help="A table, a text file with a post a line, or a study file.")
]
Validation = Annotated[Path | None, typer.Option(help="Labelled posts to measure on. By default a tenth of FILE.")]
Architecture = StrEnum("Architecture", ["ngram", "maxpool", "rnn", "lstm", "gru"])


@train.command("vectors")
def train_vectors(
    file: Posts,
    name: shared.Name,
    text: shared.TextColumn = None,
    language: shared.Language = None,
    preset: Preset = "default",
    size: Annotated[int | None, typer.Option(min=2, max=2000, help="Dimensions: 96, or the paper's 600.")] = None,
    vectors: shared.Vectors = None,
    alpha: shared.Alpha = 0.7,
    seed: shared.Seed = 0,
    out: shared.Out = None,
) -> None:
    """Train skip-gram word vectors, for `stance train sentiment --vectors`."""
    from stance_tasks.models.recipes import SENTIMENT_PRESETS, TrainingSet
    from stance_tasks.models.vectors import pack_vectors

    shared.check_destination(name, out)
    recipe = SENTIMENT_PRESETS[preset]
    recipe = replace(recipe, vector_size=size or recipe.vector_size)
    posts = shared.read_unlabelled(file, text, language).to_frame("text")
    general = shared.load_vectors(vectors, recipe.max_words)
    with progress_bar() as progress:
        trained = TrainingSet(
            posts, language, recipe, seed, general_vectors=general, alpha=alpha, progress=progress
        ).vectors
    card = shared.describe_data(file, posts, language, seed) | {
        "architecture": "vectors",
        "posts": {"unlabelled": len(posts)},
        "preset": preset,
        "words": len(trained),
        "size": trained.vector_size,
        "blend": vectors and {"vectors": Path(vectors).name, "alpha": alpha},
    }
    print(f"{len(trained):,} words in {trained.vector_size} dimensions, from {len(posts):,} posts.")
    shared.store(name, out, pack_vectors(trained, card), card)


@train.command()
def sentiment(
    file: Posts,
    name: shared.Name,
    text: shared.TextColumn = None,
    label: shared.LabelColumn = None,
    labels: shared.Labels = None,
    emoticons: Annotated[bool, typer.Option("--emoticons", help="Take the labels from emoticons.")] = False,
    rename: shared.Rename = None,
    where: shared.Where = None,
    group: shared.Group = None,
    language: shared.Language = None,
    preset: Preset = "default",
    vectors: shared.Vectors = None,
    alpha: shared.Alpha = 0.7,
    unlabelled: Annotated[Path | None, typer.Option(help="More posts for the word vectors, or a study.")] = None,
    teacher: Annotated[Path | None, typer.Option(help="Learn also from this output of `stance score`.")] = None,
    validation: Validation = None,
    compare: Annotated[bool, typer.Option("--compare", help="Cross-validate against five other models.")] = False,
    seed: shared.Seed = 0,
    out: shared.Out = None,
) -> None:
    """Train an LSTM on posts labelled negative, neutral or positive."""
    from stance_tasks.models.comparison import compare_sentiment, score_all
    from stance_tasks.models.examples import label_by_emoticons, set_apart
    from stance_tasks.models.recipes import SENTIMENT_PRESETS, TrainingSet, select_sentiments
    from stance_tasks.models.training import train_network
    from stance_tasks.sources.texts import read_probabilities

    shared.check_destination(name, out)
    labelling = shared.describe_labels(text, label, group, where, rename)
    emoticons |= preset == "paper" and not (label or labels or labelling.is_in(file))
    if emoticons and (label or labels or rename or where or group):
        raise StanceError("Labels from emoticons do not go with --label, --labels, --rename, --where or --group.")
    if emoticons:
        posts = label_by_emoticons(shared.read_unlabelled(file, text, language))
    else:
        posts = shared.read_labelled(file, labelling, labels)
    posts, held_out = select_sentiments(posts, preset, seed), None
    if validation:
        posts, held_out = set_apart(posts, select_sentiments(labelling.read(validation), preset, seed))
    data = TrainingSet(
        posts, shared.choose_language(posts["text"], language), SENTIMENT_PRESETS[preset], seed, held_out
    )
    data = replace(
        data,
        soft=read_probabilities(teacher, data.labels) if teacher else None,
        unlabelled=shared.read_unlabelled(unlabelled, None, data.language) if unlabelled else data.unlabelled,
        general_vectors=shared.load_vectors(vectors, data.recipe.max_words),
        alpha=alpha,
    )
    card = shared.describe_data(file, posts, data.language, seed) | {
        "architecture": "lstm",
        "preset": preset,
        "labelled_by_emoticons": emoticons,
        "blend": vectors and {"vectors": Path(vectors).name, "alpha": alpha},
    }
    with progress_bar() as progress:
        data = replace(data, progress=progress)
        if compare:
            card["cross_validation"] = score_all(posts, compare_sentiment(data))
        model = train_network(data)
    model = replace(model, card=card | model.card)
    print_card(model.card)
    shared.store(name, out, model.to_bytes(), model.card)


@train.command()
def classifier(
    file: shared.Source,
    name: shared.Name,
    text: shared.TextColumn = None,
    label: shared.LabelColumn = None,
    labels: shared.Labels = None,
    rename: shared.Rename = None,
    where: shared.Where = None,
    group: shared.Group = None,
    language: shared.Language = None,
    architecture: Annotated[list[Architecture] | None, typer.Option(help="Choose among these. By default all.")] = None,
    length: Annotated[list[int] | None, typer.Option(min=1, max=1000, help="Words that a network reads: 40.")] = None,
    size: Annotated[list[int] | None, typer.Option(min=2, max=2000, help="A network's embedding size: 128.")] = None,
    encoder: Annotated[list[str] | None, typer.Option(help="A Hugging Face model to add to the n-grams.")] = None,
    seed: shared.Seed = 0,
    out: shared.Out = None,
) -> None:
    """Train a classifier for any labels, choosing its architecture by cross-validation.

    Repeat --architecture, --length or --size to compare several, and --encoder to use several together.
    """
    from stance_tasks.models.comparison import list_classifiers, train_best
    from stance_tasks.models.examples import prepare
    from stance_tasks.models.linear import Pretrained
    from stance_tasks.models.recipes import TrainingSet
    from stance_tasks.models.transformer import Encoder
    from stance_tasks.pipeline.models import load_starter

    shared.check_destination(name, out)
    architectures = architecture or list(Architecture)
    if encoder and "ngram" not in architectures:
        raise StanceError("--encoder adds to the n-grams, so it needs --architecture ngram.")
    posts = prepare(shared.read_labelled(file, shared.describe_labels(text, label, group, where, rename), labels))
    language = shared.choose_language(posts["text"], language)
    encoders = [Encoder(it, remember=True) for it in encoder or ()]
    pretrained = Pretrained(load_starter() if language == "en" else None, encoders)
    trainers = list_classifiers(architectures, pretrained, length or (), size or ())
    racing = not (architecture or length or size)
    with progress_bar() as progress:
        model = train_best(TrainingSet(posts, language, seed=seed, progress=progress), trainers, racing)
    model = replace(model, card=shared.describe_data(file, posts, language, seed) | model.card)
    print_card(model.card)
    shared.store(name, out, model.to_bytes(), model.card)


@train.command()
def transformer(
    file: shared.Source,
    base: Annotated[str, typer.Option(help="The Hugging Face model to start from, by name or folder.")],
    out: Annotated[Path, typer.Option(help="A new folder for the model.", show_default=False)],
    text: shared.TextColumn = None,
    label: shared.LabelColumn = None,
    labels: shared.Labels = None,
    rename: shared.Rename = None,
    where: shared.Where = None,
    group: shared.Group = None,
    language: shared.Language = None,
    validation: Validation = None,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the posts.")] = 3,
    seed: shared.Seed = 0,
) -> None:
    """Fine-tune a Hugging Face model. Needs the `transformers` extra."""
    from stance_tasks.models.classifier import predict_labels
    from stance_tasks.models.examples import hold_out, prepare, set_apart
    from stance_tasks.models.metrics import measure
    from stance_tasks.models.transformer import TransformerClassifier, fine_tune, save_card

    if out.exists() and any(out.iterdir()):
        raise StanceError(f"{out} is not empty. Name a new folder.")
    labelling = shared.describe_labels(text, label, group, where, rename)
    posts = prepare(shared.read_labelled(file, labelling, labels))
    posts, held_out = set_apart(posts, labelling.read(validation)) if validation else hold_out(posts, seed)
    card = shared.describe_data(file, posts, shared.choose_language(posts["text"], language), seed)
    out.mkdir(parents=True, exist_ok=True)
    with progress_bar() as progress:
        fine_tune(base, posts, out, epochs, seed, progress)
    predicted = predict_labels(TransformerClassifier(str(out.resolve())), held_out["text"])
    card |= {
        "architecture": Path(base).name,
        "posts": {"labelled": len(posts), "validation": len(held_out)},
        "epochs": epochs,
        "validation": measure(held_out["label"], predicted),
    }
    save_card(out, card)
    print_card(card)
    print(f"\nWrote {out}. Studies and --model name it by its path, with a slash: {out}/")
