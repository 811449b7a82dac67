# The image of every pipeline task, of the reconciler and of MLflow. Build it from the repository's root:
#   docker build -f infra/docker/components.Dockerfile -t mavex-python:0.1.0 .
FROM python:3.11.11-slim-bookworm

RUN useradd --uid 10001 --user-group --home-dir /scratch --create-home mavex

ENV PIP_NO_CACHE_DIR=1 MAVEX_TRITON=/opt/triton
COPY . /source
# boto3 and psycopg2 are for the MLflow server. Triton is here because the serving gate starts one.
RUN pip install --constraint /source/constraints.txt /source boto3 psycopg2-binary \
    && python -c "from mavex.storage.home import Home; from mavex.supervisor.runtime import fetch_runtime; fetch_runtime(Home.from_environment())" \
    && rm -rf /source

ENV HOME=/scratch MAVEX_HOME=/scratch/home MLFLOW_DISABLE_TELEMETRY=true
USER 10001:10001
WORKDIR /scratch
