"""Downloads that go on where they stopped."""

from http import HTTPStatus
from pathlib import Path

import requests
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from mavex.api.errors import MavexError
from mavex.core import progress

TIMEOUT_SECONDS = 60
CHUNK_BYTES = 2**16
MEGABYTE = 10**6


def download(session: requests.Session, url: str, path: Path) -> Path:
    """`path` appears once it is whole. Until then it is a hidden draft, beside the tag of the version being fetched."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft, tag = path.with_name(f".{path.name}.draft"), path.with_name(f".{path.name}.tag")
        try:
            _complete(session, url, draft, tag)
        except requests.RequestException as error:
            cause = type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
            raise MavexError(f"cannot download {url} ({cause}); check the network, and run again to resume") from None
        draft.replace(path)
        tag.unlink()
    return path


def _may_pass(error: BaseException) -> bool:
    if not isinstance(error, requests.RequestException):
        return False
    return error.response is None or error.response.status_code in (429, 500, 502, 503, 504)


@retry(retry=retry_if_exception(_may_pass), stop=stop_after_attempt(4), wait=wait_exponential(0.25), reraise=True)
def _complete(session: requests.Session, url: str, draft: Path, tag: Path) -> None:
    headers = {"Accept-Encoding": "identity"}  # or ranges would count compressed bytes
    # One byte is fetched again: a range that starts at the end of a whole draft would be refused.
    start = max(draft.stat().st_size - 1, 0) if draft.exists() and tag.exists() and tag.stat().st_size else 0
    if start:
        headers |= {"Range": f"bytes={start}-", "If-Range": tag.read_text()}
    with session.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response, draft.open("ab") as file:
        response.raise_for_status()
        if response.headers.get("Content-Type", "").startswith("text/html"):
            raise MavexError(f"{url} gave a web page instead of the file; check the network's proxy or login")
        # A server sends it all if the file has changed, or if it knows no ranges.
        file.truncate(done := start if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0)
        tag.write_text(response.headers.get("ETag") or response.headers.get("Last-Modified") or "")
        total = done + int(response.headers.get("Content-Length", 0))
        for chunk in response.iter_content(CHUNK_BYTES):
            before, done = done, done + file.write(chunk)
            if total > 10 * MEGABYTE and done // MEGABYTE > before // MEGABYTE:
                progress.report(f"{url.rpartition('/')[2]}, MB", done // MEGABYTE, total // MEGABYTE)
