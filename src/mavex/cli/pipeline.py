import tempfile
from argparse import Namespace
from pathlib import Path

from mavex.api.errors import MavexError
from mavex.cli.printing import show
from mavex.components.image import IMAGE
from mavex.method.config import load_config
from mavex.pipelines import kubeflow
from mavex.pipelines.cluster import compile_pipeline
from mavex.pipelines.cron import to_kubeflow
from mavex.pipelines.local import pipeline_arguments


def main(options: Namespace) -> None:
    if options.action == "compile":
        compile_pipeline(options.output, options.image or IMAGE, gpu=options.gpu)
        show({"pipeline": str(options.output)}, [f"Wrote {options.output}"], options.json)
        return
    if not str(options.data).startswith("s3://"):
        raise MavexError("tasks on a cluster cannot see this machine's folders; give --data s3://bucket/prefix")
    arguments = pipeline_arguments(options.data, load_config(options.config, options.preset), options.limit)
    with tempfile.TemporaryDirectory() as folder:
        compile_pipeline(package := Path(folder, "training.yaml"), options.image, gpu=options.gpu)
        sent = kubeflow.Kubeflow(options.endpoint, options.namespace, options.standalone), package, arguments
        if options.action == "submit":
            run = kubeflow.submit(*sent)
            show({"run": run}, [f"Started run {run}."], options.json)
        else:
            created = kubeflow.schedule(*sent, options.name, to_kubeflow(options.cron))
            show({"schedule": created}, [f"Scheduled {options.name} at {options.cron}, as {created}."], options.json)
