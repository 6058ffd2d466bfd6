"""A Parquet file. The fields of a struct are columns, named as in `user.id`."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from stance_tasks.sources.opening import File, explaining_errors, open_seekable
from stance_tasks.sources.tables.rows import Rows, Wanted, column_key, make_cells

_BATCH_ROWS = 20_000


def read(file: File, wanted: Wanted) -> Iterator[Rows]:
    import pyarrow.parquet

    with open_seekable(file) as stream, explaining_errors(file, pa.ArrowException):
        parquet = pyarrow.parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        names = _flatten(parquet.schema_arrow.empty_table()).column_names
        header, line = list(map(column_key, names)), 1
        kept = [name for name in names if wanted.keeps(column_key(name))]
        for batch in parquet.iter_batches(_BATCH_ROWS, columns=kept):
            table = _flatten(pa.table(batch))
            columns = {column_key(name): _spell(table[name].combine_chunks()) for name in table.column_names}
            yield Rows(header, make_cells(range(line, line + len(table)), columns), [])
            line += len(table)
        if line == 1:
            yield Rows(header, make_cells([], {}), [])


def _flatten(table: pa.Table) -> pa.Table:
    return _flatten(table.flatten()) if any(map(pa.types.is_struct, table.schema.types)) else table


def _spell(values: pa.Array) -> pa.Array:
    if pa.types.is_nested(values.type):
        return pa.nulls(len(values), pa.large_string())
    if not pa.types.is_floating(values.type):
        return pc.cast(values, pa.large_string())
    # pandas stores whole numbers as floats where some are missing. Up to 2^53 they are still exact.
    exact = pc.and_(pc.less(pc.abs(values), 2.0**53), pc.equal(values, pc.floor(values)))
    whole = pc.cast(pc.cast(values, pa.int64(), safe=False), pa.large_string())
    return pc.if_else(pc.is_nan(values), None, pc.if_else(exact, whole, pc.cast(values, pa.large_string())))
