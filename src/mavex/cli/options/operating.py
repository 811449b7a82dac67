"""The commands that serve and promote releases, and work a cluster."""

from argparse import ArgumentParser
from pathlib import Path

from mavex.api.address import GRPC_PORT, HOST, HTTP_PORT, METRICS_PORT
from mavex.cli.options.common import PRINTS, Commands, count, location, port


def add_commands(commands: Commands) -> None:
    _add_serve(commands.add_parser("serve", help="serve the champion, and follow promotions, in the foreground"))
    for name, about, add in (
        ("models", "work the registry", _add_models),
        ("pipeline", "work Kubeflow", _add_pipeline),
    ):
        add(commands.add_parser(name, help=about).add_subparsers(dest="action", required=True, metavar="ACTION"))


def _add_serve(serve: ArgumentParser) -> None:
    for name, default in (("grpc", GRPC_PORT), ("http", HTTP_PORT), ("metrics", METRICS_PORT)):
        serve.add_argument(
            f"--{name}-port", type=port, default=default, metavar="P", help=f"default {default}; 0 takes a free one"
        )
    serve.add_argument("--host", default=HOST, metavar="IP", help=f"for gRPC and metrics; beyond {HOST} it needs TLS")
    serve.add_argument("--tls-certificate", type=Path, metavar="FILE", help="the server's certificate")
    serve.add_argument("--tls-key", type=Path, metavar="FILE", help="its key")
    serve.add_argument("--tls-client-ca", type=Path, metavar="FILE", help="who signs the callers' certificates")
    serve.add_argument("--log-requests", action="store_true", help="keep a summary of each answer, to measure drift")


def _add_models(actions: Commands) -> None:
    def add(name: str, about: str, *parents: ArgumentParser) -> ArgumentParser:
        return actions.add_parser(name, parents=[PRINTS, *parents], help=about)

    gated, explained = ArgumentParser(add_help=False), ArgumentParser(add_help=False)
    gated.add_argument("--data", type=location, metavar="DIR", help="first run the gates on its calibration split")
    gated.add_argument("--limit", type=count, metavar="N", help="on at most N questions")
    explained.add_argument("--reason", default="", metavar="TEXT", help="why, for the history")

    add("list", "list the releases")
    add("show", "print a release's model card").add_argument(
        "version", nargs="?", default="champion", metavar="VERSION", help="or an alias; default champion"
    )
    compare = add("compare", "print the items, documents, answers and settings that differ, and the verdict", gated)
    compare.add_argument("version", nargs="?", default="challenger", metavar="VERSION", help="default challenger")
    compare.add_argument("baseline", nargs="?", default="champion", metavar="BASELINE", help="default champion")
    promote = add("promote", "make a release the champion, if the gates allow", gated, explained)
    promote.add_argument("version", metavar="VERSION", help="or an alias")
    promote.add_argument("--override", action="store_true", help="even if a gate refused or never ran; needs --reason")
    add("rollback", "go back to an earlier champion", explained).add_argument(
        "version", nargs="?", metavar="VERSION", help="default previous"
    )
    add("history", "print who changed what is live, when and why")
    add("status", "print where the registry, the record and the servers disagree")
    add("reconcile", "grant or refuse a champion alias that was moved in MLflow").add_argument(
        "--every", type=count, metavar="SECONDS", help="keep doing so"
    )
    clean = add("clean", "remove old releases that no alias or server needs")
    clean.add_argument("--keep", type=count, default=5, metavar="N", help="also keep the newest N; default 5")
    clean.add_argument("--dry-run", action="store_true", help="only print what would go")
    purge = add("purge", "remove a document from every release, index and cache; it asks first")
    purge.add_argument("document", metavar="PATH", help="as answers cite it, such as 'catalogue/Kettle K2/prices.pdf'")
    purge.add_argument("--yes", action="store_true", help="do not ask")


def _add_pipeline(actions: Commands) -> None:
    compiling = actions.add_parser("compile", parents=[PRINTS], help="write the pipeline as YAML")
    compiling.add_argument("--output", type=Path, default=Path("training.yaml"), metavar="FILE")
    submit = actions.add_parser("submit", parents=[PRINTS], help="start one run")
    schedule = actions.add_parser("schedule", parents=[PRINTS], help="start runs on a schedule")
    schedule.add_argument("--cron", required=True, metavar="'M H D M W'", help="five fields, as in crontab")
    schedule.add_argument("--name", default="mavex", help="replaces the schedule of this name; default mavex")
    for parser in (compiling, submit, schedule):
        parser.add_argument("--image", required=parser is not compiling, metavar="NAME", help="the components' image")
        parser.add_argument("--no-gpu", dest="gpu", action="store_false", help="do not ask for a GPU to train on")
    for parser in (submit, schedule):
        parser.add_argument("--endpoint", required=True, metavar="URL", help="of Kubeflow Pipelines")
        parser.add_argument("--namespace", default="mavex", metavar="NAME", help="a Profile's; default mavex")
        parser.add_argument(
            "--standalone", action="store_true", help="it has no Profiles, and its own namespace is ready"
        )
        parser.add_argument("--data", required=True, metavar="URL", help="the data folder, as s3://bucket/prefix")
        parser.add_argument("--limit", type=count, metavar="N", help="at most N questions of each split")
        parser.add_argument("--config", type=Path, metavar="FILE", help="YAML settings, on top of the preset")
        parser.add_argument("--preset", default="default", metavar="NAME", help="as for `mavex run`")
