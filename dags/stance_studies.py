"""One Airflow DAG for each study file in the folder that STANCE_STUDIES names."""

import os

from stance_tasks.airflow.dags import build_dags

globals().update(build_dags(os.environ["STANCE_STUDIES"]))
