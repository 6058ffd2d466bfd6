"""Measures the headline and the audit on labelled accounts, through whole runs of the pipeline with default settings.

    python benchmarks/headline.py DATA_FOLDER [PART ...] [--tuning]

It uses a database of its own. `--tuning` scores the accounts that the settings were tuned on, not the others.
"""

import argparse
import gzip
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from labelled_sets import BREXIT_SEEDS, DAY, LabelledSet, load_brexit, load_catalonia
from profile_labels import CONTESTS, OTHER

from stance_tasks.opinion.audit import correct_shares, stratify
from stance_tasks.pipeline.inquiries.evaluating import evaluate
from stance_tasks.pipeline.settling.ballots import count_range, reading
from stance_tasks.pipeline.study_run import run_study
from stance_tasks.sources.simulation.election import simulate_election
from stance_tasks.store.connecting import open_database
from stance_tasks.store.database import Database
from stance_tasks.store.server import PrivateServer
from stance_tasks.study import Study, load_study

SHARES, SPARSE = (0.2, 0.5, 0.8), 0.15
DRAWS, RESAMPLED_DRAWS, AUDITS, AUDIT_SIZE, RINGS = 20, 5, 2000, 300, 3
FIGURES = ["accuracy", "decided", "recall_favor", "recall_against", "share_error", "neutral_given_a_side"]
Lines = Iterator[str]


class Bench:
    def __init__(self, db: Database, folder: Path, tuning: bool) -> None:
        self.db, self.folder, self.tuning = db, folder, tuning

    def run(self, name: str, data: LabelledSet, seeds: Mapping[str, object]) -> Study:
        """Records are written once for each name, so a run with other seeds only settles."""
        archive = self.folder / f"{name}.csv"
        if not archive.exists():
            data.records.to_csv(archive, index=False, lineterminator="\r\n")
        days = data.records["time"].str[:10]
        lists = "".join(f"{key} = {json.dumps(terms)}\n" for key, terms in {"keywords": data.keywords, **seeds}.items())
        (self.folder / "study.toml").write_text(
            f'name = "{name}"\nlanguage = "{data.language}"\nstart = {days.min()}\nend = {days.max()}\n'
            f'[topics.question]\n{lists}[[sources]]\nkind = "files"\npath = "{archive.name}"\n'
        )
        return self.run_file(self.folder / "study.toml")

    def run_file(self, path: Path) -> Study:
        study = load_study(path)
        if failed := run_study(self.db, study, study.days()).failed:
            raise RuntimeError(failed)
        return study

    def score(self, study: Study, labels: pd.DataFrame, method: str = "combined", whole: bool = False) -> pd.Series:
        (labels if whole else labels[labels["tuning"] == self.tuning]).to_csv(self.folder / "labels.csv", index=False)
        result = evaluate(self.db, study, self.folder / "labels.csv")
        scores = pd.Series(result.scores[method])[FIGURES].astype(float)
        return scores if method == "paper" or result.bases["question"] != "tone" else scores * np.nan

    def ballots(self, study: Study) -> pd.DataFrame:
        with reading(self.db, study) as settlement:
            rows = count_range(settlement).ballots.rows
        return rows.set_index(rows["voter"].str.partition(":")[2])

    def shares(self, study: Study) -> dict[str, float]:
        """The first topic's share of the period, by method."""
        query = (
            "SELECT method, share FROM results.estimates WHERE study = %s AND span = 'period' AND topic = %s"
            " AND platform = 'all' AND language = 'all'"
        )
        return dict(self.db.rows(query, [study.name, next(iter(study.topics))]))


def show(title: str, scores: pd.Series) -> str:
    figures = ", ".join(f"{name} {value:.1%}" for name, value in scores.dropna().items())
    return f"{title}: {figures or 'no seeds figure'}"


def draw_seed_accounts(labels: pd.DataFrame, draw: int, size: int = 3) -> dict[str, list[str]]:
    """So many a side, at random, from the tuning part."""
    chosen = labels[labels["tuning"]].groupby("stance")["account"].sample(size, random_state=draw)
    return {side: [f"@{it}" for it in chosen[labels["stance"] == side]] for side in ("favor", "against")}


def resample(data: LabelledSet, share: float) -> LabelledSet:
    """Drops labelled accounts with their records, until each part has this share in favor and no neutrals."""
    kept = []
    for _, part in data.labels.groupby("tuning"):
        sides = [(part[part["stance"] == side], size) for side, size in (("favor", share), ("against", 1 - share))]
        total = min(len(rows) / size for rows, size in sides)
        kept += [rows.sample(round(total * size), random_state=0) for rows, size in sides]
    labels = pd.concat(kept, ignore_index=True)
    dropped = data.records["author"].isin({*data.labels["account"]} - {*labels["account"]})
    return data._replace(records=data.records[~dropped], labels=labels)


def in_one_day(data: LabelledSet) -> LabelledSet:
    return data._replace(records=data.records.assign(time=f"{DAY}T12:00:00Z"))


def score_draws(bench: Bench, name: str, data: LabelledSet, draws: int) -> list[pd.Series]:
    return [bench.score(bench.run(name, data, draw_seed_accounts(data.labels, it)), data.labels) for it in range(draws)]


def measure_catalonia(bench: Bench, folder: Path) -> Lines:
    data = load_catalonia(folder)
    scores = pd.DataFrame(score_draws(bench, "catalonia", data, DRAWS))
    yield show(f"Catalonia, median of {DRAWS} draws", scores.median())
    accuracy = scores["accuracy"]
    yield f"  draws without a seeds figure: {accuracy.isna().sum()}; worst accuracy {accuracy.min():.1%}"
    many = [draw_seed_accounts(data.labels, it, 60) for it in range(RESAMPLED_DRAWS)]
    for side in ("favor", "against"):
        scores = [bench.score(bench.run("catalonia", data, it | {side: it[side][:5]}), data.labels) for it in many]
        yield show(f"  with 5 seed accounts of {side} and 60 of the other side", pd.DataFrame(scores).median())
    study = bench.run("catalonia", data, draw_seed_accounts(data.labels, 0))
    yield from repeat_audits(bench.ballots(study), data.labels)


def measure_brexit(bench: Bench, folder: Path) -> Lines:
    data = load_brexit(folder)
    study = bench.run("brexit", in_one_day(data), BREXIT_SEEDS)
    yield show("Brexit, the whole year in one window", bench.score(study, data.labels))
    yield show("  the method paper", bench.score(study, data.labels, "paper"))
    yield from repeat_audits(bench.ballots(study), data.labels)
    dated = data._replace(records=data.records[data.records["time"].between("2016-06-16", "2016-06-29")])
    yield show(
        "Brexit, 16-28 June on their own days", bench.score(bench.run("dated", dated, BREXIT_SEEDS), data.labels)
    )


def measure_shifts(bench: Bench, folder: Path) -> Lines:
    catalonia, brexit = load_catalonia(folder), in_one_day(load_brexit(folder))
    for share in SHARES:
        scores = score_draws(bench, f"catalonia{share}", resample(catalonia, share), RESAMPLED_DRAWS)
        yield show(f"Catalonia at {share:.0%}, median of {RESAMPLED_DRAWS} draws", pd.DataFrame(scores).median())
    for share in SHARES:
        data = resample(brexit, share)
        yield show(f"Brexit at {share:.0%}", bench.score(bench.run(f"brexit{share}", data, BREXIT_SEEDS), data.labels))


def measure_sparse(bench: Bench, folder: Path) -> Lines:
    """Catalonia's accounts have about 70 reposts each, far more than a week's collection gives of most."""
    data = load_catalonia(folder)
    kept = data.records["repost_of"].isna() | (np.random.default_rng(0).random(len(data.records)) < SPARSE)
    data = data._replace(records=data.records[kept])
    for name, part in {"as it is": data, **{f"at {it:.0%}": resample(data, it) for it in SHARES}}.items():
        scores = pd.DataFrame(score_draws(bench, "sparse" + re.sub(r"\W", "", name), part, RESAMPLED_DRAWS))
        yield show(f"Catalonia with {SPARSE:.0%} of its reposts, {name}", scores.median())


def measure_labels(bench: Bench, folder: Path) -> Lines:
    """A classifier learns the tuning accounts' posts, each with its account's label. `--tuning` flatters it."""
    catalonia = load_catalonia(folder)
    for name, data, seeds in (
        ("Catalonia", catalonia, draw_seed_accounts(catalonia.labels, 0)),
        ("Brexit", in_one_day(load_brexit(folder)), BREXIT_SEEDS),
    ):
        posts = data.records.merge(data.labels[data.labels["tuning"]], left_on="author", right_on="account")
        posts[["text", "stance", "author"]].dropna().to_csv(bench.folder / "taught.csv", index=False)
        model = bench.folder / f"{name}.safetensors"
        options = f"--name side --label stance --group author --architecture ngram --language {data.language}".split()
        command = [sys.executable, "-m", "stance_tasks", "train", "classifier", *options]
        subprocess.run([*command, bench.folder / "taught.csv", "--out", model], check=True, stdout=subprocess.DEVNULL)
        for title, beside in (("alone", {}), ("beside the seeds", seeds)):
            study = bench.run(f"{name.lower()}_labels", data, beside | {"classifier": model.name})
            yield show(f"{name}, a classifier {title}", bench.score(study, data.labels))


def measure_seeds(bench: Bench, folder: Path) -> Lines:
    """Other seeds that a user might choose, and two that belong to no side or to the other."""
    data, (favor, against) = in_one_day(load_brexit(folder)), BREXIT_SEEDS.values()
    for seeds in (
        {"favor": ["#voteleave"], "against": ["#strongerin"]},
        {"favor": ["#leave", "#voteleave"], "against": ["#remain", "#voteremain"]},
        {"favor": ["#voteout", "#leaveeu"], "against": ["#votein", "#voteremain"]},
        {"favor": ["#takecontrol", "#no2eu"], "against": ["#labourin", "#bremain"]},
        {"favor": [*favor, "#brexit"], "against": against},
        {"favor": [*favor, "#bremain"], "against": against},
    ):
        title = " against ".join(map(" ".join, seeds.values()))
        yield show(f"Brexit, {title}", bench.score(bench.run("brexit", data, seeds), data.labels))


def measure_cuts(bench: Bench, folder: Path) -> Lines:
    """The side's other posts lose their seeds and keep their text."""
    data = in_one_day(load_brexit(folder))
    for side, seeds in BREXIT_SEEDS.items():
        pattern = rf"(?i)(?:{'|'.join(map(re.escape, seeds))})\b"
        texts = data.records["text"]
        carriers = texts[texts.str.contains(pattern)].sample(frac=1, random_state=0)
        for kept in (30, 300, 1000):
            cut = data.records.assign(text=carriers[kept:].str.replace(pattern, "", regex=True).combine_first(texts))
            study = bench.run(f"cut_{side}{kept}", data._replace(records=cut), BREXIT_SEEDS)
            yield show(f"Brexit, {kept} posts with seeds of {side}", bench.score(study, data.labels))


def measure_contests(bench: Bench, folder: Path) -> Lines:
    for name, contest in CONTESTS.items():
        (bench.folder / "study.toml").write_text(contest.describe(name, folder))
        study = bench.run_file(bench.folder / "study.toml")
        if bench.db.value("SELECT min(basis) FROM results.period_contest WHERE study = %s", [name]) != "seeds":
            yield f"{name}: no seeds figure"
            continue
        choices = bench.ballots(study).drop_duplicates("voter")["choice"].map(dict(enumerate(study.topics)))
        rows = contest.label(folder).to_frame("label").assign(choice=choices)
        sided, others = rows[(rows["label"] != OTHER) & rows.index.isin(choices.index)], rows[rows["label"] == OTHER]
        decided = sided.dropna()
        shares = [it.value_counts(normalize=True) for it in (decided["choice"], sided["label"])]
        scores = {
            "accuracy": (decided["label"] == decided["choice"]).mean(),
            "decided": len(decided) / len(sided),
            "share_error": shares[0].sub(shares[1], fill_value=0).abs().max(),
            "others_given_a_side": others["choice"].notna().mean(),
            "others_on_topic_given_a_side": others["choice"][others.index.isin(choices.index)].notna().mean(),
        }
        yield show(f"{name}, {len(sided)} profiles of a rival's camp and {len(others)} of another", pd.Series(scores))


def repeat_audits(ballots: pd.DataFrame, labels: pd.DataFrame) -> Lines:
    """The labelled accounts are the population. Nothing about the audit was tuned on one part of them."""
    voters = ballots.reindex(labels["account"]).fillna({"side": 0, "score": 0})
    strata = stratify(voters["side"].map({1: 0, -1: 1, 0: -1}).to_numpy(), voters["score"].abs().to_numpy(), 2)
    answers = labels["stance"].map({"favor": 0, "against": 1, "neutral": 2}).to_numpy()
    random = np.random.default_rng(0)
    for title, chosen in (("all labelled accounts", answers >= 0), ("those with a side", answers < 2)):
        population, truth = strata[chosen], answers[chosen]
        samples = [random.choice(len(truth), AUDIT_SIZE, replace=False) for _ in range(AUDITS)]
        audits = [correct_shares(np.bincount(population), population[it], truth[it], 3) for it in samples]
        value, low, high = np.array([audit.shares[0] for audit in audits]).T
        share = (truth[truth < 2] == 0).mean()
        plain = np.array([(truth[it] == 0).sum() / (truth[it] < 2).sum() for it in samples])
        error = np.mean((value - share) ** 2)
        yield (
            f"  audit of {AUDIT_SIZE} among {title}: covers {((low <= share) & (share <= high)).mean():.1%},"
            f" {100 * (high - low).mean():.1f} points wide, {error / np.mean((plain - share) ** 2):.2f} of the"
            " variance of plain labels"
        )


def measure_lockstep(bench: Bench, folder: Path) -> Lines:
    """Each simulated week is run twice: as it is, and with the ring's records taken out of the archive."""
    for seed in range(1, RINGS + 1):
        path = simulate_election(bench.folder / f"ring{seed}", f"ring{seed}", 7, 6000, 6000, seed, lockstep=0.3)
        ring = set((path.parent / "ring.txt").read_text().split())
        truth = json.loads((path.parent / "truth.json").read_text())["period"]["maple"]
        study = bench.run_file(path)
        flagged, shares = bench.ballots(study).drop_duplicates("voter")["lockstep"], bench.shares(study)
        in_ring = flagged.index.isin(ring)
        for archive in path.parent.glob("archive/*"):
            lines = gzip.decompress(archive.read_bytes()).splitlines(keepends=True)
            archive.write_bytes(
                gzip.compress(b"".join(it for it in lines if json.loads(it)["user"]["id_str"] not in ring))
            )
        path.write_text(path.read_text().replace(study.name, f"ringless{seed}"))
        yield (
            f"Simulated ring {seed}: {flagged[in_ring].mean():.1%} of it flagged and {flagged[~in_ring].mean():.2%}"
            f" of the others; share {shares['combined']:.1%}, without lockstep {shares['combined/no_lockstep']:.1%},"
            f" had there been no ring {bench.shares(bench.run_file(path))['combined']:.1%}, truth {truth:.1%}"
        )


PARTS = {
    "catalonia": measure_catalonia,
    "brexit": measure_brexit,
    "shifts": measure_shifts,
    "sparse": measure_sparse,
    "labels": measure_labels,
    "seeds": measure_seeds,
    "cuts": measure_cuts,
    "contests": measure_contests,
    "lockstep": measure_lockstep,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server = PrivateServer(Path(folder))
        try:
            with open_database(server.start("stance")) as db:
                for part in arguments.parts or PARTS:
                    for line in PARTS[part](Bench(db, Path(folder), arguments.tuning), arguments.data):
                        print(line, flush=True)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
