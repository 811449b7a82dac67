"""`mavex serve` as users run it, so that the front's memory counts, and it shares no GIL with its callers."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mavex.storage.home import Home


@dataclass(frozen=True)
class Served:
    pid: int
    url: str


@contextmanager
def served(home: Home) -> Iterator[Served]:
    ports = [f"--{name}-port=0" for name in ("grpc", "http", "metrics")]
    command, environment = [Path(sys.executable).with_name("mavex"), "serve", *ports], os.environ | home.environment
    environment.pop("PROMETHEUS_MULTIPROC_DIR", None)  # set by importing Feast, which a server does not do
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            if not (address := re.search(r"gRPC at (\S+)", process.stdout.readline())):
                sys.exit("the server did not start")
            yield Served(process.pid, address[1])
        finally:
            process.terminate()
