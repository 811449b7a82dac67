"""The commands that serve and promote releases."""

from mavex.cli.options.common import PRINTS, Commands, port
from mavex.server.address import GRPC_PORT, HTTP_PORT, METRICS_PORT


def add_commands(commands: Commands) -> None:
    serve = commands.add_parser("serve", help="serve the champion on 127.0.0.1, in the foreground")
    for name, default in (("grpc", GRPC_PORT), ("http", HTTP_PORT), ("metrics", METRICS_PORT)):
        serve.add_argument(
            f"--{name}-port", type=port, default=default, metavar="P", help=f"default {default}; 0 takes a free one"
        )

    models = commands.add_parser("models", help="work the registry")
    actions = models.add_subparsers(dest="action", required=True, metavar="ACTION")
    actions.add_parser("list", parents=[PRINTS], help="list the releases")
    promote = actions.add_parser("promote", parents=[PRINTS], help="make a release the champion")
    promote.add_argument("version", metavar="VERSION", help="or an alias")
