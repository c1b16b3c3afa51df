"""A Flask app that answers only this machine's own pages, and the server that runs it."""

import re
import webbrowser
from typing import Any

import waitress
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException, InternalServerError

from picec.errors import InputError, describe

HOST = "127.0.0.1"
MAX_UPLOAD = 1_000_000_000
COMMAND_LINE_ADVICE = re.compile(r"; [^;]*(--\w|lrtc |write a \.)[^;]*$")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _failure(text: str, status: int | None) -> Any:
    """As a sentence. A file's name at its start stays as it is."""
    first, space, rest = text.partition(" ")
    first = first.capitalize() if first.isalpha() and first.islower() else first
    return {"error": f"{first}{space}{rest}".removesuffix(".") + "."}, status


def local_app(page: str) -> Flask:
    """With `page` from `static/` at its root. Every error is JSON with one line of text."""
    app = Flask(__name__)
    # Another site can point its own name at 127.0.0.1, so the name is checked too.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=MAX_UPLOAD)
    app.add_url_rule("/", "page", lambda: app.send_static_file(page))

    @app.before_request
    def refuse_other_sites() -> None:
        foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if request.origin not in (None, f"http://{request.host}") or (
            foreign and request.path != "/"
        ):
            abort(403, "requests from other sites are refused")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(InputError)
    def bad_input(error: InputError) -> Any:
        return _failure(COMMAND_LINE_ADVICE.sub("", describe(error)), 400)

    @app.errorhandler(InternalServerError)
    def failed(error: InternalServerError) -> Any:
        return _failure("something went wrong in picec, and its terminal says what", 500)

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Any:
        too_large = f"the file is larger than the limit of {MAX_UPLOAD // 10**6} MB"
        return _failure(too_large if error.code == 413 else str(error.description), error.code)

    return app


def serve(app: Flask, port: int, browse: bool) -> None:
    try:
        server: Any = waitress.create_server(app, host=HOST, port=port, threads=6)
    except OSError as error:
        raise InputError(
            f"cannot use port {port} ({error.strerror}); choose another with --port"
        ) from error
    address = f"http://{HOST}:{server.effective_port}/"
    print(f"Open {address} in a browser. Ctrl-C stops the server.", flush=True)
    if browse:
        webbrowser.open(address)
    server.run()
