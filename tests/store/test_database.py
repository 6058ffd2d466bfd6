import pandas as pd
import psycopg2
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from stance_tasks.errors import StanceError
from stance_tasks.store.schema import upgrade_schema

TEXTS = st.none() | st.text(st.characters(codec="utf-8", exclude_characters="\0"))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(TEXTS, max_size=6))
@example(["a\rb", "", None, "\\.", "x\n\\.\ny", '"', "NA", "\\N"])
def test_any_text_comes_back_from_copy_unchanged(db, texts):
    db.execute("CREATE TABLE IF NOT EXISTS public.texts (kind text, position bigint, text text)")
    frame = pd.DataFrame({"position": pd.array(range(len(texts)), "Int64"), "text": pd.array(texts, "str")})
    db.replace("public.texts", frame, kind="any")
    schema = pa.schema({"position": pa.int64(), "text": pa.large_string()})
    pd.testing.assert_frame_equal(db.read_frame("SELECT position, text FROM texts ORDER BY 1", None, schema), frame)


def test_a_failure_undoes_the_whole_outer_transaction(db):
    db.execute("CREATE TABLE public.numbers (kind text, number int CHECK (number > 0))")

    def write():
        with db.transaction():
            db.insert("public.numbers", pd.DataFrame({"number": [1]}))
            db.replace("public.numbers", pd.DataFrame({"number": [-1]}), kind="bad")

    with pytest.raises(psycopg2.IntegrityError):
        write()
    assert db.value("SELECT count(*) FROM numbers") == 0


def test_every_view_and_column_has_a_comment(db):
    uncommented = db.rows(
        """
        SELECT relname, attname FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE relnamespace = 'results'::regnamespace
          AND (col_description(attrelid, attnum) IS NULL OR obj_description(attrelid) IS NULL)
        """
    )
    assert uncommented == []


def test_a_database_from_a_newer_release_is_refused(db):
    db.execute("INSERT INTO stance.migrations VALUES ('future', '9999_future', now()); DELETE FROM work.schema_digest")
    with pytest.raises(StanceError, match="newer release"):
        upgrade_schema(db)
