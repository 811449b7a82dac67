"""The page's server. It stores nothing, and passes each question on to the model's server."""

import io
from http import HTTPStatus

from flask import Flask, Response, abort, render_template, request

from mavex.api.answers import DOUBTS
from mavex.api.client import Client
from mavex.api.errors import InvalidInputError, MavexError
from mavex.api.limits import MAX_PHOTO_BYTES, MAX_TEXT_BYTES
from mavex.core.photos import Photo
from mavex.ui.evidence import SOURCE_NAMES, boxes, by_source, credit, link

# Were any text to become markup, it could still run nothing and load nothing.
POLICY = "default-src 'self'; img-src blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


def create_app(client: Client) -> Flask:
    app = Flask(__name__)
    # Another site's name may be made to point at this machine.
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MAX_PHOTO_BYTES + 4 * MAX_TEXT_BYTES)
    app.jinja_env.globals.update(names=SOURCE_NAMES, doubts=DOUBTS, by_source=by_source, credit=credit, link=link)

    @app.before_request
    def refuse_other_sites() -> None:
        if request.origin not in (None, request.host_url.rstrip("/")):
            abort(HTTPStatus.FORBIDDEN)

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update({"Content-Security-Policy": POLICY, "X-Content-Type-Options": "nosniff"})
        return response

    @app.get("/")
    def page() -> str:
        return render_template("page.html", photo_limit=MAX_PHOTO_BYTES)

    @app.post("/preview")
    def preview() -> Response:
        """The pixels that the models see, so that boxes fit, and formats that browsers lack are shown."""
        Photo(_photo()).image.save(file := io.BytesIO(), "JPEG", quality=90)
        return Response(file.getvalue(), mimetype="image/jpeg")

    @app.post("/answer")
    def answer() -> str:
        photo, question = _photo(), request.form.get("question", "")
        given = [line for line in request.form.get("candidates", "").splitlines() if line.strip()]
        found = client.validate(photo, question, given) if given else client.ask(photo, question)
        return render_template("answer.html", answer=found, boxes=boxes(found))

    @app.errorhandler(MavexError)
    def explain(error: MavexError) -> Response:
        status = HTTPStatus.BAD_REQUEST if isinstance(error, InvalidInputError) else HTTPStatus.BAD_GATEWAY
        return Response(str(error), status, mimetype="text/plain")

    @app.errorhandler(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    def too_large(_: Exception) -> Response:
        return explain(InvalidInputError(f"the request is too large; a photo's limit is {MAX_PHOTO_BYTES:,} bytes"))

    return app


def _photo() -> bytes:
    if "photo" not in request.files:
        raise InvalidInputError("choose a photo first")
    return request.files["photo"].stream.read()
