import pytest

from stance_tasks.airflow.local import LocalAirflow
from stance_tasks.errors import StanceError


def test_a_failed_command_is_reported_by_its_first_error(tmp_path):
    (tmp_path / "failing.py").write_text(
        "import atexit, sys\natexit.register(print, 'OSError: closing', file=sys.stderr)\nraise ValueError('the cause')"
    )
    with pytest.raises(StanceError, match="Airflow failed: ValueError: the cause"):
        LocalAirflow("failing").run({"PYTHONPATH": str(tmp_path)}, "failing")
