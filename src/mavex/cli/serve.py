from argparse import Namespace
from contextlib import ExitStack

from mavex.cli.bars import showing_progress
from mavex.storage.home import Home
from mavex.supervisor.exposure import Exposure
from mavex.supervisor.follower import following
from mavex.supervisor.ports import Ports


def main(options: Namespace) -> None:
    home, ports = Home.from_environment(), Ports(options.grpc_port, options.http_port, options.metrics_port)
    exposure = Exposure(options.host, options.tls_certificate, options.tls_key, options.tls_client_ca)
    with ExitStack() as stack:
        with showing_progress():
            follower = stack.enter_context(following(home, ports, exposure, log_requests=options.log_requests))
        version, server = follower.server.release.version, follower.server
        others = f"HTTP on {follower.ports.http}, metrics on {follower.ports.metrics}"
        try:
            print(f"Serving release {version} over gRPC at {server.url} ({others}). Ctrl-C stops it.", flush=True)
            follower.watch()
        except KeyboardInterrupt:
            return
