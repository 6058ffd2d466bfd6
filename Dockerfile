FROM python:3.11-slim-bookworm

RUN pip install --no-cache-dir uv==0.14.0 \
    && useradd --create-home --uid 50000 airflow \
    && install -d -o airflow /airflow /airflow/logs

# The libraries change seldom, so they get a layer of their own.
COPY requirements.lock /source/
RUN uv pip install --system --no-cache --compile-bytecode --requirement /source/requirements.lock
COPY . /source
RUN uv pip install --system --no-cache --compile-bytecode --no-deps /source

USER airflow
WORKDIR /airflow
ENV AIRFLOW_HOME=/airflow
