"""`python -m loopback FILE` runs the services until Ctrl-C, with the variables that name them in FILE."""

import signal
import sys
from contextlib import suppress
from pathlib import Path

from loopback.services import running_services
from mavex.api.errors import MavexError
from mavex.storage.home import Home


def main(path: Path) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running_services(Home.from_environment()) as services:
        try:
            path.unlink(missing_ok=True)
            path.touch(0o600)
            path.write_text("".join(f"export {name}={value}\n" for name, value in services.environment.items()))
            print(f"MinIO, Redis and MLflow ({services.environment['MAVEX_MLFLOW']}) are up. To use them: . {path}")
            print("Ctrl-C stops them, and deletes all that they hold.", flush=True)
            signal.pause()
        finally:
            path.unlink(missing_ok=True)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]).absolute())
    except MavexError as error:
        sys.exit(f"mavex: {error}")
