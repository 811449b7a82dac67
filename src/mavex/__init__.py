"""Answers questions about photos by validating candidate answers against retrieved knowledge."""

import os

# These libraries read their switches on import, so they are set before any of them can load.
for _name, _value in {
    "OPENVINO_TELEMETRY_OPTOUT": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}.items():
    os.environ.setdefault(_name, _value)
