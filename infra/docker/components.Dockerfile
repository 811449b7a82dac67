# The image of every pipeline task, of the reconciler and of MLflow. docs/cluster.md says how to build its two variants.
ARG VARIANT=cpu

FROM python:3.14.8-slim-bookworm AS base
RUN useradd --uid 10001 --user-group --home-dir /scratch --create-home mavex
ENV PIP_NO_CACHE_DIR=1 MAVEX_TRITON=/opt/triton
COPY constraints.txt infra/docker/mlflow-login.ini /opt/mavex/

# The CPU build of the tested torch comes from PyTorch's own index.
FROM base AS cpu
ARG TORCH_INDEX
RUN pip install --no-deps --constraint /opt/mavex/constraints.txt --index-url "${TORCH_INDEX:?give the index of the CPU build}" torch

# GKE mounts the driver here, and leaves it to the image to say so.
FROM base AS gpu
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64 NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM ${VARIANT}
COPY . /source
# The build fails if it installed a package that is not pinned. Triton is here because the serving gate starts one.
RUN pip install --constraint /opt/mavex/constraints.txt '/source[registry]' \
    && python /source/tools/check_pins.py /opt/mavex/constraints.txt \
    && python -c "from mavex.storage.home import Home; from mavex.supervisor.runtime import fetch_runtime; fetch_runtime(Home.from_environment())" \
    && rm -rf /source

ENV HOME=/scratch MAVEX_HOME=/scratch/home MLFLOW_DISABLE_TELEMETRY=true MLFLOW_AUTH_CONFIG_PATH=/opt/mavex/mlflow-login.ini
USER 10001:10001
WORKDIR /scratch
