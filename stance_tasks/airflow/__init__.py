"""The DAG factory, and Airflow on this machine."""
