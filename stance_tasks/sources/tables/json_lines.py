"""JSON objects as the rows of a table. Nested fields are columns, named as in `user.id`."""

from collections.abc import Iterator
from typing import Any

import msgspec

from stance_tasks.sources.documents import decode, explain, read_documents
from stance_tasks.sources.opening import File
from stance_tasks.sources.records import Rejection
from stance_tasks.sources.tables.rows import Rows, Wanted, column_key, make_cells

_OBJECT = msgspec.json.Decoder(dict[str, Any])


def read(file: File, wanted: Wanted) -> Iterator[Rows]:
    parents = {name[:at] for name in wanted.names for at, character in enumerate(name) if character == "."}
    header: dict[str, None] = {}

    def flatten(fields: dict[str, Any], prefix: str, row: dict[str, str]) -> dict[str, str]:
        for name, value in fields.items():
            key = prefix + column_key(name)
            if type(value) is dict and (key in parents or wanted.keep_others):
                flatten(value, key + ".", row)
                continue
            header[key] = None
            if value is not None and type(value) is not dict and wanted.keeps(key):
                row[key] = "|".join(map(str, value)) if type(value) is list else str(value)
        return row

    for documents in read_documents(file):
        lines, rows, rejected = [], [], []
        for line, document in documents:
            try:
                rows.append(flatten(decode(_OBJECT, document), "", {}))
                lines.append(line)
            except (ValueError, RecursionError) as error:
                rejected.append(Rejection(line, explain(error), document[:8000].decode(errors="replace")))
        columns = {key: [row.get(key) for row in rows] for key in header if wanted.keeps(key)}
        yield Rows(list(header), make_cells(lines, columns), rejected)
