"""Starts and schedules the pipeline on a Kubeflow Pipelines server."""

import io
import logging
import os
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import kfp
import urllib3
from kfp_server_api import ApiException

from mavex.api.errors import MavexError

EXPERIMENT = "mavex"


class Kubeflow(NamedTuple):
    """`standalone` says that the user has prepared the namespace in which such a server runs all tasks."""

    endpoint: str
    namespace: str
    standalone: bool


def submit(server: Kubeflow, package: Path, arguments: Mapping[str, object]) -> str:
    """Returns the run's id. The pipeline is sent whole: a run of an uploaded one would ignore that caching is off."""
    with _connected(server) as (client, experiment):
        name = time.strftime("mavex-%Y%m%d-%H%M%S", time.gmtime())
        return str(client.run_pipeline(experiment, name, str(package), dict(arguments), enable_caching=False).run_id)


def schedule(server: Kubeflow, package: Path, arguments: Mapping[str, object], name: str, cron: str) -> str:
    """Replaces the schedule of that name, and returns the new one's id. Missed runs are not made up for."""
    with _connected(server) as (client, experiment):
        known = client.list_recurring_runs(experiment_id=experiment, page_size=200).recurring_runs or []
        created = client.create_recurring_run(
            experiment,
            name,
            cron_expression=cron,
            max_concurrency=1,
            no_catchup=True,
            params=dict(arguments),
            pipeline_package_path=str(package),
            enable_caching=False,
        )
        for old in known:
            if old.display_name == name:
                client.delete_recurring_run(old.recurring_run_id)
        return str(created.recurring_run_id)


@contextmanager
def _connected(server: Kubeflow) -> Iterator[tuple[Any, str]]:
    """The client and the experiment's id. The client's own chatter would spoil `--json`."""
    endpoint, namespace, standalone = server
    if not endpoint.startswith(("http://", "https://")):  # given none, the client would look for a cluster by itself
        raise MavexError(f"--endpoint must start with https:// or http://, not {endpoint!r}")
    token, authority = os.environ.get("MAVEX_KUBEFLOW_TOKEN"), os.environ.get("MAVEX_KUBEFLOW_CA")
    if authority and not Path(authority).is_file():
        raise MavexError(f"MAVEX_KUBEFLOW_CA names {authority}, which is not a file")
    logging.getLogger("urllib3").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            client = kfp.Client(endpoint, namespace=namespace, existing_token=token, ssl_ca_cert=authority)
            experiment = client.create_experiment(EXPERIMENT, namespace=namespace).experiment_id
            if not (standalone or client.get_kfp_healthz(sleep_duration=0).multi_user):
                raise MavexError(
                    f"the Kubeflow at {endpoint} is standalone, and runs all tasks in its own namespace; "
                    "apply infra/kubernetes/standalone, then give --standalone"
                )
            yield client, experiment
    except ApiException as error:
        remedy = "check MAVEX_KUBEFLOW_TOKEN and --namespace" if error.status in (401, 403) else str(error.body)[:300]
        raise MavexError(f"Kubeflow at {endpoint} answered {error.status}: {' '.join(remedy.split())}") from None
    except (urllib3.exceptions.HTTPError, TimeoutError) as error:
        raise MavexError(f"cannot reach Kubeflow at {endpoint}: {getattr(error, 'reason', error)}") from None
