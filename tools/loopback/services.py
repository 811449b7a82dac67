"""MinIO, Redis, and an MLflow server on PostgreSQL. They get new passwords each time, and forget all when they stop."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from minio import Minio

from loopback.ports import free_ports, is_listening
from mavex.api.address import HOST
from mavex.api.errors import MavexError
from mavex.core.child_process import child_process
from mavex.core.conda import install_programs
from mavex.storage.home import Home

PACKAGES = ("minio-server 2025.*", "redis-server 8.*", "postgresql 18.*")
BUCKET, REGION, NOBODY = "mavex", "us-east-1", 65534
START_SECONDS = 180
LOGIN = Path(__file__).parents[2] / "infra" / "docker" / "mlflow-login.ini"


class Services:
    """`environment` points mavex at them."""

    def __init__(self, folder: Path, programs: Path) -> None:
        self._folder, self._running = folder, dict[str, ExitStack]()
        self._ports = dict(zip(("minio", "redis", "postgres", "mlflow", "console"), free_ports(5), strict=True))
        minio, redis, postgres, mlflow, console = (f"{HOST}:{port}" for port in self._ports.values())
        key, secret, redis_password, database_password, login = (secrets.token_hex(10) for _ in range(5))
        database_url = f"postgresql+psycopg2://mavex@{postgres}/postgres"
        self.environment = {
            "MAVEX_STORE": f"s3://{BUCKET}/store",
            "MAVEX_MLFLOW": f"http://{mlflow}",
            "MAVEX_REDIS": f"redis://:{redis_password}@{redis}/0",
            "AWS_ENDPOINT_URL": f"http://{minio}",
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
            "MLFLOW_TRACKING_USERNAME": "admin",
            "MLFLOW_TRACKING_PASSWORD": login,
        }
        self.s3 = Minio(minio, access_key=key, secret_key=secret, secure=False, region=REGION)
        # Passwords go by file or environment: any user can read a command line.
        self._private = self.environment | {
            "MINIO_ROOT_USER": key,
            "MINIO_ROOT_PASSWORD": secret,
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
            "PGPASSWORD": database_password,
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
            "MLFLOW_AUTH_ADMIN_PASSWORD": login,
            "MLFLOW_FLASK_SERVER_SECRET_KEY": secrets.token_hex(),
            "MLFLOW_AUTH_CONFIG_PATH": str(folder / LOGIN.name),
        }
        (folder / LOGIN.name).write_text(re.sub(r"postgresql\S+", database_url, LOGIN.read_text()))
        (folder / "redis.conf").touch(0o600)
        (folder / "redis.conf").write_text(
            f'bind {HOST}\nport {self._ports["redis"]}\nrequirepass {redis_password}\nsave ""\n'
        )
        as_owner, database = _create_database(folder, programs, database_password)
        self._commands: dict[str, list[object]] = {
            "minio": [
                programs / "minio",
                "server",
                "minio",
                "--certs-dir=certs",
                f"--address={minio}",
                f"--console-address={console}",
            ],
            "redis": [programs / "redis-server", "redis.conf"],
            "postgres": [
                *as_owner,
                programs / "postgres",
                "-D",
                database,
                "-h",
                HOST,
                "-p",
                self._ports["postgres"],
                "-k",
                "",
            ],
            "mlflow": [
                *(
                    sys.executable,
                    "-m",
                    "mlflow",
                    "server",
                    "--workers=1",
                    f"--host={HOST}",
                    f"--port={self._ports['mlflow']}",
                ),
                "--app-name=basic-auth",
                f"--backend-store-uri={database_url}",
                f"--artifacts-destination=s3://{BUCKET}/mlflow",
            ],
        }

    def start(self, *names: str) -> None:
        for name in names or self._commands:
            stack, log = self._running.setdefault(name, ExitStack()), self._folder / f"{name}.log"
            process = stack.enter_context(
                child_process([*map(str, self._commands[name])], self._private, log, self._folder)
            )
            deadline = time.monotonic() + START_SECONDS
            while not is_listening(self._ports[name]):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise MavexError(f"{name} did not start: {log.read_text(errors='replace')[-1000:]}")
                time.sleep(0.1)
            if name == "minio" and not self.s3.bucket_exists(BUCKET):
                self.s3.make_bucket(BUCKET)

    def stop(self, *names: str) -> None:
        for name in names or reversed(list(self._running)):
            self._running.pop(name).close()


@contextmanager
def running_services(home: Home, *names: str) -> Iterator[Services]:
    """All of them, or those named."""
    with tempfile.TemporaryDirectory(prefix="mavex-services-") as name:
        (folder := Path(name)).chmod(0o711)
        (folder / "minio").mkdir(0o700)
        services = Services(folder, install_programs(PACKAGES, folder / "programs", home.cache / "conda"))
        try:
            services.start(*names)
            yield services
        finally:
            services.stop()


def _create_database(folder: Path, programs: Path, password: str) -> tuple[list[str], Path]:
    """PostgreSQL refuses to run as root. Returns the prefix that runs a command as the database's owner."""
    (database := folder / "postgres").mkdir(0o700)
    (database / "password").write_text(password)
    as_owner = []
    if os.geteuid() == 0:
        os.chown(database, NOBODY, NOBODY)
        as_owner = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    options = [
        "--username=mavex",
        "--pwfile=password",
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--no-locale",
        "--no-sync",
    ]
    result = subprocess.run(
        [*as_owner, programs / "initdb", *options, "data"], cwd=database, capture_output=True, text=True
    )
    if result.returncode:
        raise MavexError(f"cannot create the database: {result.stderr}")
    return as_owner, database / "data"
