"""The study file."""

from stance_tasks.study.definition import Study, Topic
from stance_tasks.study.loading import load_study

__all__ = ["Study", "Topic", "load_study"]
