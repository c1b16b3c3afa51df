"""Photos that are open in the painter. They are copies: the page can always send one again."""

import hashlib
import shutil
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from threading import Lock
from typing import IO, Any

import numpy as np
from PIL import Image

from picec.errors import InputError
from picec.inference.inpainter import Inpainter
from picec.io.picture import Picture
from picec.io.reading import SUFFIXES, read_picture
from picec.io.writing import fitted, write_picture
from picec.web.display import Display
from picec.web.patches import Patch, Repairs, patched

KEPT_BYTES = 3_000_000_000


class Document:
    def __init__(self, name: str, picture: Picture, inpainter: Inpainter) -> None:
        self.name, self.picture = name, picture
        self.display, self.repairs = Display(picture), Repairs(picture.pixels, inpainter)

    @property
    def suffix(self) -> str:
        """That of its name, unless the content is of another format."""
        fitting = [
            end
            for end in sorted(SUFFIXES)
            if Image.registered_extensions().get(end) == self.picture.format
        ]
        own = PurePath(self.name).suffix
        return own if own.lower() in fitting else (fitting or [".png"])[-1]

    def description(self) -> dict[str, Any]:
        pixels = self.picture.pixels
        height, width = pixels.shape[:2]
        stem, notes = PurePath(self.name).stem, []
        if unkept := fitted(self.picture, Path(f"result{self.suffix}")).unkept:
            notes.append(f"A download cannot keep the {' and '.join(unkept)}.")
        if np.ma.is_masked(pixels) or np.isnan(pixels.max()):
            notes.append("Pixels without data are filled too.")
        if self.display.stretch:
            low, high = self.display.stretch
            notes.append(f"Shown from {low:g} as black to {high:g} as white.")
        return {
            "width": width,
            "height": height,
            "transparent": self.display.transparent,
            "guided": self.repairs.inpainter.network.guided,
            "notes": notes,
            "downloads": {"result": f"{stem}-repaired{self.suffix}", "mask": f"{stem}-mask.png"},
        }

    def result(self, patches: Sequence[Patch]) -> bytes:
        pixels = np.ma.getdata(patched(self.picture.pixels, patches))
        return _file(replace(self.picture, pixels=pixels), self.suffix)

    def mask(self, patches: Sequence[Patch]) -> bytes:
        mask = np.zeros((*self.picture.pixels.shape[:2], 1), np.uint8)
        for patch in patches:
            mask[patch.box][patch.own] = 255
        return _file(Picture(mask), ".png")


def _file(picture: Picture, suffix: str) -> bytes:
    with TemporaryDirectory() as folder:
        try:
            write_picture(picture, path := Path(folder, f"result{suffix}"))
        except InputError as error:
            raise InputError(str(error).replace(str(path), "the download")) from error
        return path.read_bytes()


class Shelf:
    """Documents under keys that only their files give. Past `KEPT_BYTES`, the stalest goes."""

    def __init__(self, inpainter: Inpainter) -> None:
        self.inpainter, self.lock = inpainter, Lock()
        self.documents: OrderedDict[str, Document] = OrderedDict()

    def add(self, name: str, content: IO[bytes], home: Path | None = None) -> tuple[str, Document]:
        """At its `home`, a file may have others beside it that belong to it, such as a .tfw."""
        with TemporaryDirectory() as folder, (path := Path(folder, "upload")).open("w+b") as file:
            shutil.copyfileobj(content, file)
            file.seek(0)
            digest = hashlib.file_digest(file, "sha256")
            digest.update(name.encode())
            key = digest.hexdigest()
            document = self.get(key) or Document(
                name, read_picture(home or path, name), self.inpainter
            )
        with self.lock:
            self.documents[key] = document
            while sum(each.picture.pixels.nbytes for each in self.documents.values()) > KEPT_BYTES:
                self.documents.popitem(last=False)
        return key, document

    def get(self, key: str) -> Document | None:
        with self.lock:
            if key in self.documents:
                self.documents.move_to_end(key)
            return self.documents.get(key)

    def remove(self, key: str) -> None:
        with self.lock:
            self.documents.pop(key, None)
