"""Import the public archives into Postgres, and print where their records went and how fast they are read.

python benchmarks/archives.py ../shared/data
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from stance_tasks.pipeline.collecting.collect import collect
from stance_tasks.sources.files import find_files, read_file
from stance_tasks.store.batches import count_unaccounted
from stance_tasks.store.connecting import open_database
from stance_tasks.store.database import Database
from stance_tasks.store.server import PrivateServer
from stance_tasks.study import Study
from stance_tasks.study.sources import FileSource

ARCHIVES = [
    "nltk-twitter-samples", "us2016-primaries-raw-json", "us2016-primaries-sep2015", "us2016-election-eve",
    "brexit-2016", "facebook-candidates-2016", "facebook-news-2016",
]  # fmt: skip
COLUMNS = {"brexit-2016": {"id": "t_id", "time": "t_date", "text": "t_text"}}
COUNTS = """
    WITH files AS (SELECT * FROM work.batches WHERE study = %s)
    SELECT (SELECT sum(read) FROM files) AS read, count(DISTINCT id) AS kept,
           count(*) - count(DISTINCT id) AS duplicate,
           (SELECT count(*) FROM work.quarantine JOIN files USING (batch)) AS quarantined,
           (SELECT coalesce(sum(value::int), 0) FROM files, jsonb_each_text(skipped)) AS skipped,
           (SELECT array_agg(batch) FROM files) AS batches
    FROM work.records JOIN files USING (batch) WHERE NOT context
"""


def measure(db: Database, data: Path, folder: str) -> list[str]:
    source = FileSource.model_validate({"kind": "files", "path": folder, "columns": COLUMNS.get(folder, {})})
    settings = {"name": Path(folder).name, "start": "1900-01-01", "topics": {"any": {"keywords": "any"}}}
    study = Study.model_validate(settings | {"sources": [source], "folder": data})
    collect(db, study, source, [])
    [(*counts, batches)] = db.rows(COUNTS, [study.name])
    if count_unaccounted(db, batches):
        sys.exit(f"The counts of {folder} do not reconcile.")
    start = time.process_time()
    read = sum(chunk.read for path in find_files(source, data).values() for chunk in read_file(path, source))
    speed = f"{round(read / (time.process_time() - start), -3):,.0f}" if read > 5000 else ""
    return [f"`{folder}`", *(f"{count:,}" for count in counts), speed]


def main(data: Path) -> None:
    folders = ARCHIVES + [f"formats/{path.name}" for path in sorted((data / "formats").iterdir())]
    print("| Files | Read | Kept | Duplicate | Quarantined | Skipped | Read per CPU-second |\n|---" + "|--:" * 6 + "|")
    with tempfile.TemporaryDirectory() as home:
        os.environ["STANCE_HOME"] = home
        server = PrivateServer(Path(home))
        try:
            with open_database(server.start("stance")) as db:
                for folder in folders:
                    print("|", " | ".join(measure(db, data, folder)), "|")
        finally:
            server.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
