"""A connection to Postgres that moves frames in and out through COPY."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pandas as pd
import psycopg2
import psycopg2.extras
import pyarrow as pa
import pyarrow.csv
from psycopg2 import sql

from stance_tasks.errors import StanceError
from stance_tasks.store.failures import explain_failure

Parameters = Sequence[Any] | Mapping[str, Any] | None
_COPY_ROWS = 200_000
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


class Database:
    """Each statement commits by itself, except inside `transaction`."""

    def __init__(self, url: str) -> None:
        url = re.sub(r"^(postgres(?:ql)?)\+\w+:", r"\1:", url)  # SQLAlchemy's URLs name a driver
        try:
            self.connection = psycopg2.connect(
                url, connect_timeout=10, application_name="stance", client_encoding="utf8"
            )
        except psycopg2.ProgrammingError:
            # The driver's message would repeat the address, password included.
            raise StanceError("The database address is not of the form postgresql://user:password@host/name.") from None
        except psycopg2.OperationalError as error:
            raise StanceError(explain_failure(error)) from None
        self.url = url
        self.connection.autocommit = True
        self.execute("SET timezone = 'UTC'; SET datestyle = 'ISO'; SET jit = off")

    def close(self) -> None:
        self.connection.close()

    def execute(self, query: str | sql.Composable, parameters: Parameters = None) -> None:
        with self.connection.cursor() as cursor:
            cursor.execute(query, parameters)

    def rows(self, query: str | sql.Composable, parameters: Parameters = None) -> list[Any]:
        """The result as named tuples."""
        with self.connection.cursor(cursor_factory=psycopg2.extras.NamedTupleCursor) as cursor:
            cursor.execute(query, parameters)
            return cursor.fetchall()

    def value(self, query: str, parameters: Parameters = None) -> Any:
        """The first value of the first row, or None."""
        rows = self.rows(query, parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction it is part of that one."""
        if self.connection.info.transaction_status != psycopg2.extensions.TRANSACTION_STATUS_IDLE:
            yield
            return
        self.execute("BEGIN")
        try:
            yield
        except BaseException:
            with suppress(psycopg2.Error):
                self.execute("ROLLBACK")
            raise
        self.execute("COMMIT")

    @contextmanager
    def lock(self, *key: object, shared: bool = False) -> Iterator[None]:
        """An advisory lock, taken outside any transaction. Postgres frees it if this process dies."""
        kind, name = "_shared" if shared else "", "/".join(map(str, ("stance", *key)))
        self.execute(f"SELECT pg_advisory_lock{kind}(hashtextextended(%s, 0))", [name])
        try:
            yield
        finally:
            # A broken connection has freed its locks, and the error that broke it is the one to report.
            with suppress(psycopg2.OperationalError, psycopg2.InterfaceError):
                self.execute(f"SELECT pg_advisory_unlock{kind}(hashtextextended(%s, 0))", [name])

    def read_frame(self, query: str, parameters: Parameters, schema: pa.Schema) -> pd.DataFrame:
        """The result of a query whose columns are those of `schema`."""
        buffer = io.BytesIO()
        with self.connection.cursor() as cursor:
            cursor.copy_expert(b"COPY (%s) TO STDOUT (FORMAT csv, HEADER)" % cursor.mogrify(query, parameters), buffer)
        table = pyarrow.csv.read_csv(
            pa.BufferReader(buffer.getbuffer()),
            read_options=pyarrow.csv.ReadOptions(block_size=2**24),
            parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
            convert_options=pyarrow.csv.ConvertOptions(
                column_types=schema,
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
                true_values=["t"],
                false_values=["f"],
            ),
        )
        return table.to_pandas(types_mapper=_NULLABLE.get)

    def insert(self, table: str, frame: pd.DataFrame, **constants: object) -> None:
        """Add a frame's rows, each with the `constants` as further columns."""
        rows = pa.Table.from_pandas(frame, preserve_index=False)
        # The session's zone is UTC, and Arrow writes a time ten times faster without one.
        rows = rows.cast(pa.schema(map(_drop_zone, rows.schema)))
        for name, constant in constants.items():
            rows = rows.append_column(name, pa.repeat(constant, len(rows)))
        columns = sql.SQL(", ").join(map(sql.Identifier, rows.column_names))
        statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT csv)").format(sql.Identifier(*table.split(".")), columns)
        with self.transaction(), self.connection.cursor() as cursor:
            for start in range(0, len(frame), _COPY_ROWS):
                buffer = pa.BufferOutputStream()
                pyarrow.csv.write_csv(
                    rows.slice(start, _COPY_ROWS), buffer, pyarrow.csv.WriteOptions(include_header=False)
                )
                cursor.copy_expert(statement, pa.BufferReader(buffer.getvalue()), size=2**20)

    def delete(self, table: str, **key: object) -> None:
        condition = sql.SQL(" AND ").join(sql.SQL("{} = %s").format(sql.Identifier(name)) for name in key)
        statement = sql.SQL("DELETE FROM {} WHERE {}").format(sql.Identifier(*table.split(".")), condition)
        self.execute(statement, list(key.values()))

    def replace(self, table: str, frame: pd.DataFrame, **key: object) -> None:
        """Put a frame's rows in the place of those that match `key`."""
        with self.transaction():
            self.delete(table, **key)
            self.insert(table, frame, **key)


def _drop_zone(field: pa.Field) -> pa.Field:
    return field.with_type(pa.timestamp(field.type.unit)) if pa.types.is_timestamp(field.type) else field
