"""Runs the installed `mavex` command as a user would."""

import os
import subprocess
import sys
from pathlib import Path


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
