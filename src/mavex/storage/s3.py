"""Connects to S3, or to a store that speaks its protocol."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import botocore.session
import urllib3
from botocore.exceptions import BotoCoreError, ClientError
from minio import Minio
from minio.credentials.credentials import Credentials
from minio.credentials.providers import Provider
from minio.error import MinioException

from mavex.api.errors import MavexError

# A variable with this prefix wins over the plain one. In a Kubeflow task, the launcher reads the plain ones too.
PREFIX = "MAVEX_"
KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


class _Renewing(Provider):
    """botocore renews a role's keys before they expire."""

    def __init__(self, credentials: Any) -> None:
        self._credentials = credentials

    def retrieve(self) -> Credentials:
        return Credentials(*self._credentials.get_frozen_credentials()[:3])


def connect() -> Minio:
    """Keys come from the standard AWS chain: variables, profiles, web identities, and containers' and instances' roles.

    If it has none, calls are anonymous.
    """
    endpoint = urlsplit(_setting("AWS_ENDPOINT_URL") or "https://s3.amazonaws.com")
    if endpoint.scheme not in ("http", "https"):
        raise MavexError("AWS_ENDPOINT_URL must start with https:// or http://")
    session, keys = botocore.session.Session(), [os.environ.get(PREFIX + name) or None for name in KEYS]
    if keys[0]:
        session.set_credentials(*keys)
    try:
        found = session.get_credentials()
        return Minio(
            endpoint.netloc,
            credentials=_Renewing(found) if found else None,
            secure=endpoint.scheme == "https",
            region=_setting("AWS_REGION") or session.get_config_variable("region"),
            http_client=connections(),
        )
    except (ValueError, BotoCoreError, ClientError) as error:
        raise MavexError(f"check AWS_ENDPOINT_URL, AWS_REGION and the AWS keys: {error}") from None


def _setting(name: str) -> str | None:
    return os.environ.get(PREFIX + name) or os.environ.get(name)


def split_url(url: str) -> tuple[str, str]:
    """The bucket, and the prefix without slashes at its ends."""
    bucket, _, prefix = url.removeprefix("s3://").partition("/")
    if not (url.startswith("s3://") and bucket):
        raise MavexError(f"{url!r} must look like s3://bucket/prefix")
    return bucket, prefix.strip("/")


def connections() -> urllib3.PoolManager:
    """The client's own pool waits half an hour for a store that is down."""
    retries = urllib3.Retry(3, backoff_factor=0.2, status_forcelist=[500, 502, 503, 504])
    return urllib3.PoolManager(maxsize=16, timeout=urllib3.Timeout(connect=5, read=60), retries=retries)


@contextmanager
def reaching(url: str) -> Iterator[None]:
    try:
        yield
    except (MinioException, urllib3.exceptions.HTTPError, ValueError, BotoCoreError, ClientError) as error:
        # A failed request's own text holds its URL, which may be signed.
        cause = getattr(error, "message", None) or getattr(error, "reason", error)
        raise MavexError(f"cannot use {url}; check it, AWS_ENDPOINT_URL and the AWS keys ({cause})") from None
