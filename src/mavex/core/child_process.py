"""Child processes that cannot outlive their parent, even one that is killed outright.

The command runs under this module, in a process group of its own. The module waits on a pipe that only the parent
holds open, and ends the whole group when that closes.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

GRACE_SECONDS = 15


@contextlib.contextmanager
def child_process(
    command: Sequence[str],
    environment: Mapping[str, str],
    log: Path,
    cwd: Path | None = None,
    *,
    temporary: bool = False,
) -> Iterator[subprocess.Popen[bytes]]:
    """If `cwd` is `temporary`, it is deleted after a parent that was killed."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with (
        log.open("ab") as output,
        subprocess.Popen(
            [sys.executable, "-I", __file__, str(os.getpid() * temporary), *command],
            env=os.environ | dict(environment),
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process,
    ):
        yield process  # leaving the block closes the pipe, then waits


def _supervise(owner: int, command: Sequence[str]) -> int:
    """`owner` is the process that would delete the working folder, or 0."""
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0)

    def end_group(how: signal.Signals) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, how)

    def stop(*_: object) -> None:
        child.terminate()
        threading.Timer(GRACE_SECONDS, end_group, [signal.SIGKILL]).start()

    def watch_parent() -> None:
        os.read(0, 1)
        stop()

    signal.signal(signal.SIGTERM, stop)
    threading.Thread(target=watch_parent, daemon=True).start()
    status = child.wait()
    end_group(signal.SIGKILL)
    if owner not in (0, os.getppid()):
        shutil.rmtree(Path.cwd(), ignore_errors=True)
    return status


if __name__ == "__main__":
    os._exit(_supervise(int(sys.argv[1]), sys.argv[2:]) & 0xFF)  # without waiting for the timer
