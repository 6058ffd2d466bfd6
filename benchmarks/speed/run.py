"""Times the product on a simulated election week, beside a plain implementation and its peers.

    python benchmarks/speed/run.py ../shared/data build/speed [--scale 0.1] [--only pipeline,imports,...]

`--scale 1` is the paper's week: 7.7 million records, 6 GB of gzipped JSON. Run it on an idle machine.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
from commands import SIZES, list_file_commands, list_study_commands
from isal import igzip
from week import write_study, write_week

from stance_tasks.airflow.local import LocalAirflow
from stance_tasks.models.lstm import WEIGHTS, LstmModel
from stance_tasks.models.network import FIRST_WORD
from stance_tasks.models.recipes import SENTIMENT_PRESETS
from stance_tasks.pipeline.models import load_starter
from stance_tasks.store.database import Database
from stance_tasks.store.server import PrivateServer

HERE = Path(__file__).parent
STANCE = [sys.executable, "-m", "stance_tasks"]
PEERS = ["coordination-network-toolkit==1.5.2", "twitwi==0.25.1", "twarc-csv==0.7.2", "pandas<3"]
CORES = len(os.sched_getaffinity(0))


def clock(*command):
    """The seconds that a command takes from a cold start, and what it prints."""
    began = time.perf_counter()
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr[-3000:])
    return time.perf_counter() - began, result.stdout


def fresh_database():
    """An empty database in the place of the last one, with nothing left to flush."""
    server = PrivateServer()
    with closing(Database(server.start("stance"))) as admin:
        admin.execute("DROP DATABASE IF EXISTS timed WITH (FORCE)")
        admin.execute("CHECKPOINT")
    os.environ["STANCE_DATABASE_URL"] = server.start("timed")
    return os.environ["STANCE_DATABASE_URL"]


def write_paper_sized_model(path):
    """600 dimensions into 250 softsign units. Its weights are random, which changes no cost."""
    random, vocabulary = np.random.default_rng(0), load_starter().vocabulary
    shapes = (len(vocabulary) + FIRST_WORD, 600), (600, 1000), (250, 1000), (1000,), (250, 2), (2,)
    weights = {
        name: random.normal(0, 0.1, shape).astype(np.float32) for name, shape in zip(WEIGHTS, shapes, strict=True)
    }
    shape = replace(SENTIMENT_PRESETS["paper"].architecture, max_length=40)
    path.write_bytes(LstmModel(shape, "en", ["negative", "positive"], vocabulary, weights, {}).to_bytes())


def run_product(study, scope):
    fresh_database()
    seconds, printed = clock(sys.executable, HERE / "product.py", study, scope)
    report = json.loads(printed) | {"total": seconds}
    print(f"  {seconds:.1f} s, {report['gigabytes']:.1f} GB; {show(report['seconds'])}", flush=True)
    return report


def show(seconds):
    return ", ".join(f"{name} {value:.1f}" for name, value in seconds.items() if value >= 0.05)


class Benchmark:
    def __init__(self, data, folder, scale):
        self.data, self.folder, self.scale = data, folder, scale
        self.week, self.records = self.generate(f"week-{scale}", scale, 7)
        write_paper_sized_model(self.week / "paper.safetensors")
        self.paper = write_study(self.week, "paper", 7, '[models]\nen = "paper.safetensors"')
        self.default = write_study(self.week, "default", 7)

    def generate(self, name, scale, days):
        count = self.folder / name / "records"
        if not count.exists():
            count.write_text(str(write_week(self.data, count.parent, scale, days)))
        return count.parent, int(count.read_text())

    def sample(self, records):
        with igzip.open(min(self.week.glob("*.gz"))) as lines:
            return list(islice(lines, records))

    def pipeline(self):
        print("The paper's method (days run side by side, so their steps add up to more than `days`)")
        paper = run_product(self.paper, "paper")
        print("The starter model and all that is on by default")
        default = run_product(self.default, "all")
        print(f"  {default['total'] / paper['total']:.2f} times the paper's method")
        print(f"A rerun: {clock(*STANCE, 'run', self.default)[0]:.2f} s")
        (self.week / "paper.json").write_text(json.dumps(paper))

    def plain(self):
        paper = json.loads((self.week / "paper.json").read_text())
        seconds, printed = clock(
            sys.executable, HERE / "plain.py", self.paper, self.week / "paper.safetensors", fresh_database()
        )
        plain = json.loads(printed)
        gap = max(abs(plain["shares"][topic] - share) for topic, share in paper["shares"].items())
        print(f"The plain implementation: {seconds:.1f} s; {show(plain['seconds'])}")
        print(f"  the product is {seconds / paper['total']:.1f} times as fast, and its shares differ by {gap:.5f}")
        print(f"  at ranking, {plain['seconds']['rank'] / paper['seconds']['rank']:.0f} times as fast as networkx")

    def imports(self):
        rate = self.records / json.loads((self.week / "paper.json").read_text())["seconds"]["collect"]
        peers, scratch = self.folder / "peers", self.folder / uuid.uuid4().hex
        if not (peers / "bin/twarc2").exists():
            clock(sys.executable, "-m", "venv", peers)
            clock(peers / "bin/pip", "install", *PEERS)
        scratch.mkdir()
        (scratch / "v1").write_bytes(b"".join(self.sample(150_000)))
        (scratch / "v2").write_bytes(
            gzip.decompress((self.data / "formats/twarc2-pages/brexit.jsonl.gz").read_bytes()) * 100
        )
        rates = json.loads(clock(peers / "bin/python", HERE / "peers.py", scratch / "v1", scratch / "v2", scratch)[1])
        print(f"Import: {rate:,.0f} records a second, {rate / max(rates.values()):.1f} times the fastest peer")
        print("  " + ", ".join(f"{name} {value:,.0f}" for name, value in rates.items()))

    def floors(self):
        """On the database that `pipeline` or `airflow` leaves."""
        url = PrivateServer().start("timed")
        for name, seconds in json.loads(clock(sys.executable, HERE / "floors.py", self.default, url)[1]).items():
            print(f"The floor of {name}: {seconds:.1f} CPU-seconds")

    def sentiment(self):
        texts = self.folder / "texts.parquet"
        with igzip.open(min(self.week.glob("*.gz"))) as lines:
            originals = [json.loads(line)["text"] for line in lines if b'"retweeted_status"' not in line]
        pd.DataFrame({"text": originals}).drop_duplicates().to_parquet(texts)
        rates = json.loads(clock(sys.executable, HERE / "sentiment.py", texts)[1])
        rate = rates.pop("stance")
        print(f"Text to sentiment, {len(originals):,} posts: {rate:,.0f} a second")
        print("\n".join(f"  {rate / other:.1f} times {name}'s {other:,.0f}" for name, other in rates.items()))

    def commands(self):
        tiny, _ = self.generate("tiny", 0.0003, 7)
        for size, study in zip(SIZES, (write_study(tiny, "tiny", 7), self.default), strict=True):
            fresh_database()
            clock(*STANCE, "run", study)
            scratch = self.folder / size
            scratch.mkdir(exist_ok=True)
            for title, arguments in chain(
                list_study_commands(study, scratch), list_file_commands(self.data, scratch, size)
            ):
                print(f"{title}, {size}: {clock(*STANCE, *arguments)[0]:.1f} s", flush=True)

    def growth(self):
        times = []
        for factor in (1, 10):
            folder, records = self.generate(f"day-{self.scale * factor:g}", self.scale * factor, 1)
            print(f"One day of {records:,} records")
            times.append(run_product(write_study(folder, "day", 1), "all")["total"])
        print(f"  ten times the records take {times[1] / times[0]:.1f} times as long")

    def airflow(self):
        tiny, _ = self.generate("tiny", 0.0003, 7)
        for name, study in (("Seven tiny days", write_study(tiny, "tiny", 7)), ("The week", self.default)):
            fresh_database()
            direct = clock(*STANCE, "run", study)[0]
            fresh_database()
            clock(*STANCE, "up", study.parent, "--port", 18080)
            seconds = clock(*STANCE, "backfill", study)[0]
            LocalAirflow().stop()
            print(f"{name} through Airflow: {seconds:.1f} s, {seconds / direct:.2f} times `stance run`")

    def startup(self):
        print(f"stance --help: {min(clock(*STANCE, '--help')[0] for _ in range(3)):.2f} s")
        studies = self.folder / "studies"
        studies.mkdir(exist_ok=True)
        for number in range(50):
            write_study(studies, f"study{number}", 7)
        code = (
            "import airflow.sdk, time; began = time.perf_counter(); from stance_tasks.airflow.dags import build_dags; "
        )
        seconds = clock(
            sys.executable, "-c", f"{code}build_dags({str(studies)!r}); print(time.perf_counter() - began)"
        )[1]
        print(f"Parsing 50 studies' DAGs: {float(seconds.split()[-1]):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=0.1)
    parser.add_argument("--only", default="pipeline,floors,plain,imports,sentiment,growth,airflow,startup,commands")
    options = parser.parse_args()
    folder = options.folder.resolve()
    os.environ |= {"STANCE_HOME": str(folder / "home"), "AIRFLOW_HOME": str(folder / "home/parsing")}
    benchmark = Benchmark(options.data, folder, options.scale)
    print(f"{benchmark.records:,} records on {CORES} cores", flush=True)
    try:
        for part in options.only.split(","):
            getattr(benchmark, part)()
    finally:
        LocalAirflow().stop()
        PrivateServer().stop()


if __name__ == "__main__":
    main()
