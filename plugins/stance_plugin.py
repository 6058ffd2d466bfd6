"""Puts stance's page in Airflow's menu."""

from stance_tasks.airflow.plugin import StancePlugin

__all__ = ["StancePlugin"]
