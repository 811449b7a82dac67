"""The page's server. It passes each question on to the model's server, and stores only what a person asks it to."""

from http import HTTPStatus
from pathlib import Path

from flask import Flask, Response, abort, render_template, request

from mavex.api.client import Client
from mavex.api.errors import (
    EndpointError,
    InvalidInputError,
    MavexError,
    OverloadedError,
    RestartingError,
    TimedOutError,
    UnavailableError,
)
from mavex.api.limits import MAX_PHOTO_BYTES, MAX_TEXT_BYTES
from mavex.core.photos import Photo, as_jpeg
from mavex.ui import evidence
from mavex.ui.labels import TABLE, save_label

# Were any text to become markup, it could still run nothing and load nothing.
POLICY = "default-src 'self'; img-src blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
PREVIEW_SIDE = 1200
TOO_LARGE = f"The photo is too large. The limit is {MAX_PHOTO_BYTES // 2**20} MB."
# For the person at the page, who may not be the one who runs the server.
PLAIN_WORDS: dict[type, str] = {
    OverloadedError: "The server is busy. Ask again in a moment.",
    RestartingError: "The server is restarting. Ask again in a minute.",
    TimedOutError: "The answer took too long. Ask again.",
    EndpointError: "The model that the server relies on did not answer. Ask again later.",
    UnavailableError: "The server that answers is not running, or cannot be reached. Ask again once it is back.",
}


def create_app(client: Client, data: Path | None = None) -> Flask:
    """Marks are saved into `data`. Without it, the page has no way to save one."""
    app = Flask(__name__)
    # Another site's name may be made to point at this machine.
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MAX_PHOTO_BYTES + 4 * MAX_TEXT_BYTES)
    app.jinja_env.globals.update(show=evidence, can_save=bool(data))

    @app.before_request
    def refuse_other_sites() -> None:
        # Behind a proxy that adds TLS, only the browser knows that the page is its own.
        same = request.headers.get("Sec-Fetch-Site") == "same-origin"
        if not same and request.origin not in (None, request.host_url.rstrip("/")):
            abort(HTTPStatus.FORBIDDEN)

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update({"Content-Security-Policy": POLICY, "X-Content-Type-Options": "nosniff"})
        return response

    @app.get("/")
    def page() -> str:
        return render_template("page.html", photo_limit=MAX_PHOTO_BYTES, too_large=TOO_LARGE)

    @app.post("/preview")
    def preview() -> Response:
        """The pixels that the models see, so that boxes fit, and formats that browsers lack are shown."""
        return Response(as_jpeg(Photo(_photo()).image, PREVIEW_SIDE), mimetype="image/jpeg")

    @app.post("/answer")
    def answer() -> str:
        photo, question, item = _photo(), request.form.get("question", ""), request.form.get("item", "")
        if not any(map(str.isalpha, question)):
            raise InvalidInputError("write the question in words")
        given = [line for line in request.form.get("candidates", "").splitlines() if line.strip()]
        found = client.illustrate(photo, question, given, item=item)
        return render_template("answer.html", found=found, question=question, given=given, chosen=item)

    @app.post("/items")
    def items() -> str:
        return render_template("items.html", photos=client.find_items(request.form.get("text", "")))

    @app.post("/label")
    def label() -> Response:
        if not data:
            abort(HTTPStatus.NOT_FOUND)
        said = None if request.form.get("unanswerable") else request.form.get("answer", "").strip()
        if said == "":
            raise InvalidInputError("write the right answer, or tick that the documents do not say")
        try:
            save_label(data, _photo(), request.form.get("question", ""), said, request.form.get("item", ""))
        except OSError as error:
            return _text(f"It was not saved: {error.strerror}.", HTTPStatus.INSUFFICIENT_STORAGE)
        return _text(f"Saved with the photo, in {TABLE}.", HTTPStatus.OK)

    @app.errorhandler(MavexError)
    def explain(error: MavexError) -> Response:
        if isinstance(error, InvalidInputError):
            return _text(f"{str(error)[0].upper()}{str(error)[1:]}.", HTTPStatus.BAD_REQUEST)
        return _text(PLAIN_WORDS.get(type(error), "The server could not answer this."), HTTPStatus.BAD_GATEWAY)

    @app.errorhandler(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    def too_large(_: Exception) -> Response:
        return _text(TOO_LARGE, HTTPStatus.BAD_REQUEST)

    return app


def _text(words: str, status: HTTPStatus) -> Response:
    return Response(words, status, mimetype="text/plain")


def _photo() -> bytes:
    if "photo" not in request.files:
        raise InvalidInputError("choose a photo first")
    return request.files["photo"].stream.read()
