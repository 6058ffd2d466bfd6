"""What analysts get: the page, the exports, the alerts and the Python API."""

from stance_tasks.report.api import Results

__all__ = ["Results"]
