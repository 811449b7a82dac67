"""Runs the installed `mavex` command as a user would."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace


def start(home, *arguments):
    command = [Path(sys.executable).with_name("mavex"), *map(str, arguments)]
    environment = os.environ | home.environment
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def mavex(home, *arguments, expect=0):
    with start(home, *arguments) as process:
        result = subprocess.CompletedProcess(arguments, None, *process.communicate())
    logs = (
        "".join(log.read_text()[-3000:] for log in home.root.glob("*/**/*.log")) if process.returncode != expect else ""
    )
    assert process.returncode == expect, result.stderr + logs
    return result


@contextmanager
def serving_first_release(home):
    """`mavex serve` on free ports, until Ctrl-C at the end."""
    with start(home, "serve", *(f"--{name}-port=0" for name in ("grpc", "http", "metrics"))) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Serving release 1 "), process.stderr.read()
            url, http, metrics = re.search(r"(127\.0\.0\.1:\d+) \(HTTP on (\d+), metrics on (\d+)", line).groups()
            yield SimpleNamespace(process=process, url=url, http=http, metrics=metrics)
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(120)
            finally:
                process.kill()
