"""The `airflow` command with the pipeline's libraries already imported.

Schedulers and workers fork a process for each task, which then starts in milliseconds and not seconds.
TensorFlow is only imported here: a process that has run one of its operations must not fork.
"""

import gc
import importlib
import sys

_FOR_PARSING = ("stance_tasks.airflow.dags",)
_FOR_TASKS = (*_FOR_PARSING, "great_expectations", "sklearn.linear_model", "tensorflow")
_NEEDS = {"dag-processor": _FOR_PARSING, "scheduler": _FOR_TASKS, "celery": _FOR_TASKS}


def main() -> None:
    from airflow.__main__ import main as run_airflow

    for module in _NEEDS.get(sys.argv[1], ()):
        importlib.import_module(module)
    # Otherwise each fork's garbage collector would visit, and so copy, all that was imported.
    gc.freeze()
    run_airflow()


if __name__ == "__main__":
    main()
