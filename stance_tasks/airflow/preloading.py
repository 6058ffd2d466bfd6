"""The `airflow` command with the pipeline's libraries already imported.

Schedulers and workers fork a process for each task, which then starts in milliseconds and not seconds.
TensorFlow is only imported here: a process that has run one of its operations must not fork.
"""

import gc
import importlib
import sys

from stance_tasks.cores import collect_garbage_rarely


def main() -> None:
    from airflow.__main__ import main as run_airflow

    from stance_tasks.pipeline.parallel import import_libraries

    collect_garbage_rarely()
    command = sys.argv[1:2]
    if command in (["dag-processor"], ["scheduler"], ["celery"]):
        importlib.import_module("stance_tasks.airflow.dags")
    if command in (["scheduler"], ["celery"]):
        import_libraries()
    # Otherwise each fork's garbage collector would visit, and so copy, all that was imported.
    gc.freeze()
    run_airflow()


if __name__ == "__main__":
    main()
