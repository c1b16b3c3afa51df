"""The routes of `picec paint`. The page keeps the strokes; the server keeps only photos."""

import secrets
import shutil
from collections import OrderedDict
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

import numpy as np
from flask import Flask, Response, abort, request

from picec.inference.inpainter import Inpainter
from picec.io.reading import Picture, read_picture
from picec.io.writing import fitted, write_picture
from picec.web.brush import Drawing, draw
from picec.web.document import Document
from picec.web.server import MAX_UPLOAD, local_app

KEPT_BYTES = 3_000_000_000


class Shelf:
    """Documents under names that cannot be guessed. Past `KEPT_BYTES`, the stalest goes."""

    def __init__(self) -> None:
        self.documents: OrderedDict[str, Document] = OrderedDict()
        self.lock = Lock()

    def add(self, document: Document) -> dict[str, Any]:
        height, width = document.picture.pixels.shape[:2]
        with self.lock:
            self.documents[key := secrets.token_urlsafe()] = document
            while sum(each.picture.pixels.nbytes for each in self.documents.values()) > KEPT_BYTES:
                self.documents.popitem(last=False)
        unkept = fitted(document.picture, Path(f"result{document.suffix}")).unkept
        names = {
            "resultName": f"{document.stem}-repaired{document.suffix}",
            "maskName": f"{document.stem}-mask.png",
        }
        return {
            "id": key,
            "name": document.name,
            "width": width,
            "height": height,
            "unkept": unkept,
        } | names

    def __getitem__(self, key: str) -> Document:
        with self.lock:
            if key not in self.documents:
                abort(410, "the server no longer has this photo; open it again")
            self.documents.move_to_end(key)
            return self.documents[key]


def _download(picture: Picture, suffix: str) -> Response:
    with TemporaryDirectory() as folder:
        write_picture(picture, path := Path(folder, f"result{suffix}"))
        return Response(path.read_bytes(), mimetype="application/octet-stream")


def painter(inpainter: Inpainter, first: tuple[str, Picture] | None = None) -> Flask:
    """`first` is the name and content of a photo with which every tab starts."""
    app, shelf, networks = local_app("paint.html"), Shelf(), Lock()

    def drawn_on(key: str) -> tuple[Document, Drawing]:
        document = shelf[key]
        return document, draw(request.get_json(), document.picture.pixels.shape)

    @app.post("/start")
    def start() -> Any:
        return {"photo": first and shelf.add(Document(*first)), "maxUpload": MAX_UPLOAD}

    @app.post("/photos")
    def upload() -> Any:
        name = request.args.get("name") or "photo"
        with TemporaryDirectory() as folder:
            with (path := Path(folder, "upload")).open("wb") as file:
                shutil.copyfileobj(request.stream, file)
            return shelf.add(Document(name, read_picture(path, name)))

    @app.get("/photos/<key>")
    def view(key: str) -> Response:
        content, kind = shelf[key].view()
        return Response(content, mimetype=kind)

    @app.post("/photos/<key>/preview")
    def preview(key: str) -> Any:
        document, drawing = drawn_on(key)
        with networks:
            return document.preview(drawing, inpainter)

    @app.post("/photos/<key>/keep")
    def keep(key: str) -> Any:
        document, drawing = drawn_on(key)
        with networks:
            return shelf.add(Document(document.name, document.repaired(drawing, inpainter)))

    @app.post("/photos/<key>/result")
    def result(key: str) -> Response:
        document, drawing = drawn_on(key)
        with networks:
            picture = document.repaired(drawing, inpainter)
        return _download(picture, document.suffix)

    @app.post("/photos/<key>/mask")
    def mask(key: str) -> Response:
        _, drawing = drawn_on(key)
        return _download(Picture(drawing.hole[..., None] * np.uint8(255)), ".png")

    return app
