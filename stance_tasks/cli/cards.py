"""Prints a model's scores."""

from collections.abc import Mapping
from typing import Any

from stance_tasks.cli.output import print_table


def print_scores(title: str, heading: str, scores: Mapping[str, Mapping[str, float]]) -> None:
    metrics = list(next(iter(scores.values())))
    rows = [
        [name, *(int(row[metric]) if metric == "posts" else f"{row[metric]:.3f}" for metric in metrics)]
        for name, row in scores.items()
    ]
    print_table([heading, *metrics], rows, title)


def print_card(card: Mapping[str, Any]) -> None:
    """The scores on a card, and a warning if they show that the model has learned nothing."""
    from stance_tasks.models.metrics import choose_metric

    if comparison := card.get("cross_validation"):
        print_scores("5-fold cross-validation", "model", comparison)
        metric, chosen = choose_metric(card["labels"]), card["architecture"]
        if comparison[chosen][metric] < comparison["majority"][metric] + 0.05:
            print(f"\nWarning: by {metric}, {chosen} is hardly better than always giving the commonest label.")
    if "by_label" in card:
        print_scores(f"Chosen: {card['architecture']}", "label", card["by_label"])
    elif "validation" in card:
        title = f"On the {card['posts']['validation']:,} validation posts"
        print_scores(title, "model", {card["architecture"]: card["validation"]})
