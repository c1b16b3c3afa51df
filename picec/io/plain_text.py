"""Telling words and numbers from text that may carry a picture."""

import re

LINE_BREAKS = re.compile(r"[\r\n]\s*")
ENCODED = re.compile(
    r"[\x00-\x08\x0e-\x1a\x1c-\x1f]"  # binary data
    r"|[A-Za-z0-9+/=_\\%-]{128}"  # Base64 or hexadecimal
    r"|[!-~]{400}"  # any other alphabet
    r"|(?:[0-9A-Fa-fx]{1,4}[ ,:]{1,2}){256}"  # a list of bytes
    r"|data:image/"
)


def is_plain(text: str | bytes) -> bool:
    if isinstance(text, bytes):
        text = text.decode("latin-1")
    return not ENCODED.search(LINE_BREAKS.sub("", text.rstrip("\0 ")))
