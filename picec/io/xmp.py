"""XMP without the properties that can hold a picture, or that point to one."""

import re
from typing import Any
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from picec.io.plain_text import is_plain

SAFE_NAMESPACES = re.compile(
    r"adobe:ns:meta/|https?://(www\.)?("
    r"w3\.org/|purl\.org/dc/|iptc\.org/std/|cipa\.jp/exif/|creativecommons\.org/ns"
    r"|ns\.adobe\.com/xap/1\.0/($|rights/|mm/|sType/|t/pg/|g/$)|ns\.adobe\.com/xmp/sType/"
    r"|ns\.adobe\.com/(photoshop|exif|tiff|lightroom|camera-raw-settings|pdf)/"
    r"|ns\.useplus\.org/|metadataworkinggroup\.com/|ns\.microsoft\.com/photo/|digikam\.org/ns/"
    r"|ns\.google\.com/photos/1\.0/panorama/|dji\.com/drone-dji/|pix4d\.com/camera/"
    r"|micasense\.com/|rs\.tdwg\.org/dwc/|prismstandard\.org/|ns\.camerabits\.com/)"
)
"""Descriptions, rights, history, keywords, and what cameras, panoramas and drones record."""
PREVIEWS = frozenset(["Thumbnails", "PageInfo"])
OUTDATED = frozenset(["Orientation", "TextLayers", "MakerNote"])


def safe_xmp(packet: bytes | str) -> tuple[bytes, bool]:
    """What is known to be safe of a `packet`, and whether more than previews had to go."""
    packet = (packet.encode() if isinstance(packet, str) else packet).strip(b"\0 \r\n")
    try:
        document = minidom.parseString(packet)
        removed = _prune(document) if document.doctype is None else None
    except (ExpatError, RecursionError):
        removed = None
    if removed is None:
        return b"", True
    if removed:
        packet = "".join(node.toxml() for node in document.childNodes).encode()
    return packet, bool(removed - PREVIEWS - {"Orientation"})


def _prune(parent: Any) -> set[str]:
    """Remove all that is unsafe below `parent`, and give the names."""
    removed = set()
    for node in list(parent.childNodes):
        if node.nodeType != node.ELEMENT_NODE:
            safe = is_plain(node.nodeValue)
        elif safe := _is_safe(node):
            for attribute in list(node.attributes.values()):
                if not (_is_safe(attribute) and is_plain(attribute.value)):
                    node.removeAttributeNode(attribute)
                    removed.add(attribute.localName)
            removed |= _prune(node)
        if not safe:
            parent.removeChild(node)
            removed.add(node.localName or "")
    return removed


def _is_safe(node: Any) -> bool:
    known = not node.namespaceURI or SAFE_NAMESPACES.match(node.namespaceURI)
    return bool(known) and node.localName not in PREVIEWS | OUTDATED
