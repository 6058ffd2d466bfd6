"""Times other tools' imports. It runs in an environment of its own, which `run.py` builds.

    python peers.py V1_FILE V2_FILE FOLDER

The files are uncompressed, which favors the peers. Prints tweets a second as JSON.
"""

import json
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path


def import_with_toolkit(v1, v2, folder):
    from coordination_network_toolkit.preprocess import preprocess_twitter_json_files

    yield
    preprocess_twitter_json_files(str(folder / "toolkit.db"), [str(v1)])
    yield sum(1 for _ in v1.open("rb"))


def import_with_twitwi(v1, v2, folder):
    import csv
    from itertools import islice

    from twitwi import format_tweet_as_csv_row, normalize_tweet

    yield
    with (folder / "twitwi.csv").open("w") as out:
        writer, count = csv.writer(out), 0
        for line in islice(v1.open(), 30_000):
            writer.writerow(format_tweet_as_csv_row(normalize_tweet(json.loads(line), pure=False)))
            count += 1
    yield count


def import_with_twarc_csv(v1, v2, folder):
    from twarc_csv import CSVConverter, DataFrameConverter

    yield
    with v2.open() as pages, (folder / "twarc.csv").open("w") as out:
        converter = DataFrameConverter(allow_duplicates=True)
        CSVConverter(pages, out, converter, hide_progress=True).process()
    yield converter.counts["rows"]


def main(*paths):
    rates = {}
    peers = {
        "coordination-network-toolkit": import_with_toolkit,
        "twitwi": import_with_twitwi,
        "twarc-csv": import_with_twarc_csv,
    }
    for name, peer in peers.items():
        stages = peer(*map(Path, paths))
        next(stages)  # its imports are not timed
        began = time.perf_counter()
        with redirect_stdout(sys.stderr):
            rates[name] = next(stages) / (time.perf_counter() - began)
    print(json.dumps(rates))


if __name__ == "__main__":
    main(*sys.argv[1:])
