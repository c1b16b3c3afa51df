"""The routes of `picec paint`. The page owns the photo and the steps, and sends what is needed."""

from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import Any

from flask import Flask, Response, abort, request

from picec.inference.inpainter import Inpainter
from picec.web.document import Document, Shelf
from picec.web.patches import Patch
from picec.web.server import MAX_UPLOAD, local_app
from picec.web.steps import rounds_of

FILE = "application/octet-stream"


def painter(inpainter: Inpainter, photo: Path | None = None) -> Flask:
    """Every new tab starts with the `photo`."""
    app, shelf, networks = local_app("paint.html"), Shelf(inpainter), Lock()
    name = photo.name.encode(errors="replace").decode() if photo else ""
    if first := photo and photo.read_bytes():
        shelf.add(name, BytesIO(first), photo)

    def document_of(key: str) -> Document:
        return shelf.get(key) or abort(410, "the photo must be sent again")

    def repaired(key: str) -> tuple[Document, list[Patch]]:
        if not isinstance(question := request.get_json(), dict):
            abort(400)
        document, rounds = document_of(key), rounds_of(question.get("steps"))
        with networks:
            return document, document.repairs(rounds)

    @app.get("/start")
    def start() -> Any:
        return {"name": name, "maxUpload": MAX_UPLOAD}

    @app.get("/start/photo")
    def first_photo() -> Response:
        return Response(first or abort(404), mimetype=FILE)

    @app.post("/photos")
    def upload() -> Any:
        key, document = shelf.add(request.args.get("name") or "photo", request.stream)
        return {"key": key} | document.description()

    @app.delete("/photos/<key>")
    def forget(key: str) -> Any:
        shelf.remove(key)
        return {}

    @app.post("/photos/<key>/view")
    def view(key: str) -> Response:
        content, kind = document_of(key).display.view()
        return Response(content, mimetype=kind)

    @app.post("/photos/<key>/preview")
    def preview(key: str) -> Any:
        """All patches by key, with the pictures of those that the page does not know."""
        document, patches = repaired(key)
        known = set(request.get_json().get("known", ()))
        return [
            {"key": patch.key} | ({} if patch.key in known else document.display.patch(patch))
            for patch in patches
        ]

    @app.post("/photos/<key>/<any(result, mask):what>")
    def download(key: str, what: str) -> Response:
        document, patches = repaired(key)
        write = document.mask if what == "mask" else document.result
        return Response(write(patches), mimetype=FILE)

    return app
