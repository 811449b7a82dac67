from argparse import Namespace
from contextlib import ExitStack

from mavex.cli.bars import showing_progress
from mavex.errors import MavexError
from mavex.home import Home
from mavex.server.deployment import live_version
from mavex.server.process import Ports, running_server


def main(options: Namespace) -> None:
    home = Home.from_environment()
    version, ports = live_version(home), Ports(options.grpc_port, options.http_port, options.metrics_port)
    with ExitStack() as stack:
        with showing_progress():
            server = stack.enter_context(running_server(home, version, ports))
        others = f"HTTP on {server.ports.http}, metrics on {server.ports.metrics}"
        try:
            print(f"Serving release {version} over gRPC at {server.url} ({others}). Ctrl-C stops it.", flush=True)
            server.process.wait()
        except KeyboardInterrupt:
            return
    raise MavexError(f"Triton stopped by itself; its log is {server.log}")
