# Postgres, Redis and Airflow with Celery workers. `make .env` generates the secrets; none has a default.
#   make .env && docker compose up --detach --build --scale worker=4
name: stance

x-airflow: &airflow
  build: .
  image: stance
  restart: unless-stopped
  init: true
  environment: &environment
    STANCE_STUDIES: /studies
    STANCE_DATABASE_URL: postgresql://stance:${POSTGRES_PASSWORD:?run make .env}@postgres:5432/stance
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://stance:${POSTGRES_PASSWORD:?}@postgres:5432/airflow
    AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?}@redis:6379/0
    AIRFLOW__CELERY__WORKER_CONCURRENCY: 2
    AIRFLOW__CORE__EXECUTOR: CeleryExecutor
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__DAGS_FOLDER: /source/dags
    AIRFLOW__CORE__PLUGINS_FOLDER: /source/plugins
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false"
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?}
    AIRFLOW__API__SECRET_KEY: ${API_SECRET:?}
    AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?}
    AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME: 0.2
  volumes:
    - ${STANCE_STUDIES:-./studies}:/studies:ro
    - logs:/airflow/logs
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-checked: &checked
  interval: 30s
  timeout: 30s
  retries: 5
  start_period: 60s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=300, -c, max_wal_size=4GB, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    shm_size: 1gb
    environment:
      POSTGRES_USER: stance
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    configs:
      - { source: airflow-database, target: /docker-entrypoint-initdb.d/airflow.sql }
    volumes:
      - postgres:/var/lib/postgresql/data
    ports:
      - 127.0.0.1:5432:5432
    healthcheck:
      <<: *checked
      interval: 5s
      # Over TCP, because the server that creates the databases listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=stance]

  redis:
    image: redis:7.2
    restart: unless-stopped
    command: [sh, -c, 'exec docker-entrypoint.sh redis-server --appendonly yes --requirepass "$$REDISCLI_AUTH"']
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    volumes:
      - redis:/data
    healthcheck:
      <<: *checked
      interval: 5s
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  migrate:
    <<: *airflow
    restart: "no"
    command: [stance-airflow, db, migrate]
    depends_on:
      postgres: { condition: service_healthy }

  api-server:
    <<: *airflow
    environment:
      <<: *environment
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:?}
    command:
      - sh
      - -c
      - |
        printf '{"admin": "%s"}' "$$ADMIN_PASSWORD" > "$$AIRFLOW_HOME/simple_auth_manager_passwords.json.generated"
        exec stance-airflow api-server
    ports:
      - 127.0.0.1:8080:8080
    healthcheck:
      <<: *checked
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/api/v2/monitor/health')"]

  scheduler:
    <<: *airflow
    command: [stance-airflow, scheduler, --skip-serve-logs]
    healthcheck:
      <<: *checked
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]

  dag-processor:
    <<: *airflow
    command: [stance-airflow, dag-processor]
    healthcheck:
      <<: *checked
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  worker:
    <<: *airflow
    command: [stance-airflow, celery, worker, --skip-serve-logs]
    stop_grace_period: 10m
    deploy:
      replicas: 2
    depends_on:
      api-server: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      <<: *checked
      test: [CMD-SHELL, 'celery --app airflow.providers.celery.executors.celery_executor.app inspect ping --destination "celery@$$(hostname)"']

configs:
  airflow-database:
    content: CREATE DATABASE airflow;

volumes:
  postgres:
  redis:
  logs:
