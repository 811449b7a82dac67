"""Connects to S3, or to a store that speaks its protocol, by the usual AWS variables."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.error import MinioException

from mavex.api.errors import MavexError


def connect() -> Minio:
    """Keys come from the environment alone, so no metadata service is ever asked. Without them, calls are anonymous."""
    endpoint = urlsplit(os.environ.get("AWS_ENDPOINT_URL") or "https://s3.amazonaws.com")
    if endpoint.scheme not in ("http", "https"):
        raise MavexError("AWS_ENDPOINT_URL must start with https:// or http://")
    try:
        return Minio(
            endpoint.netloc,
            access_key=os.environ.get("AWS_ACCESS_KEY_ID"),
            secret_key=os.environ.get("AWS_SECRET_ACCESS_KEY"),
            session_token=os.environ.get("AWS_SESSION_TOKEN"),
            secure=endpoint.scheme == "https",
            region=os.environ.get("AWS_REGION"),
            http_client=connections(),
        )
    except ValueError as error:
        raise MavexError(f"check AWS_ENDPOINT_URL, AWS_REGION and the AWS keys: {error}") from None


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
    except (MinioException, urllib3.exceptions.HTTPError, ValueError) as error:
        # A failed request's own text holds its URL, which may be signed.
        cause = getattr(error, "message", None) or getattr(error, "reason", error)
        raise MavexError(f"cannot use {url}; check it, AWS_ENDPOINT_URL and the AWS keys ({cause})") from None
