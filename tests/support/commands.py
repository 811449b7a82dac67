"""Runs the installed `mavex` command as a user would."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace


def start(home, *arguments, **variables):
    command = [Path(sys.executable).with_name("mavex"), *map(str, arguments)]
    environment = os.environ | home.environment | variables
    return subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def mavex(home, *arguments, expect=0, typed=""):
    with start(home, *arguments) as process:
        result = subprocess.CompletedProcess(arguments, None, *process.communicate(typed))
    logs = (
        "".join(log.read_text()[-3000:] for log in home.root.glob("*/**/*.log")) if process.returncode != expect else ""
    )
    assert process.returncode == expect, result.stderr + logs
    return result


@contextmanager
def serving_release(home, *options, release="1", **variables):
    """`mavex serve` on free ports, until Ctrl-C at the end."""
    ports = (f"--{name}-port=0" for name in ("grpc", "http", "metrics"))
    with start(home, "serve", *ports, *options, **variables) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith(f"Serving release {release} "), process.stderr.read()
            url, http, metrics = re.search(r"(127\.0\.0\.1:\d+) \(HTTP on (\d+), metrics on (\d+)", line).groups()
            yield SimpleNamespace(process=process, url=url, http=http, metrics=metrics)
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(120)
            finally:
                process.kill()


@contextmanager
def showing_page(home, url, *options):
    """`mavex ui`. Yields the page's address."""
    with start(home, "ui", "--url", url, "--port=0", "--no-browser", *options) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(30), "Traceback" in process.stderr.read()) == (0, False)
