"""Answers questions about photos by validating candidate answers against retrieved knowledge."""

import importlib
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mavex.api.answers import Answer
    from mavex.api.client import AsyncClient, Client, Tls
    from mavex.api.errors import (
        EndpointError,
        InvalidInputError,
        MavexError,
        OverloadedError,
        RestartingError,
        TimedOutError,
        UnavailableError,
    )

# These libraries read their switches on import, so they are set before any of them can load.
for _name, _value in {
    "OPENVINO_TELEMETRY_OPTOUT": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # By default, an MLflow server that is down holds a command for minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}.items():
    os.environ.setdefault(_name, _value)

__all__ = [
    "Answer",
    "AsyncClient",
    "Client",
    "EndpointError",
    "InvalidInputError",
    "MavexError",
    "OverloadedError",
    "RestartingError",
    "TimedOutError",
    "Tls",
    "UnavailableError",
]


def __getattr__(name: str) -> object:
    """The client loads gRPC, which commands that call no server need not wait for."""
    if name in __all__:
        return getattr(importlib.import_module("mavex.api.client"), name)
    raise AttributeError(f"module 'mavex' has no attribute {name!r}")
