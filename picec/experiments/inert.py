"""Refusing a setting that cannot act, which in a sweep would give equal rows."""

from collections.abc import Iterable, Mapping

from picec.errors import InputError


def refuse_inert(reasons: Mapping[str, str], overrides: Iterable[str]) -> None:
    """Raise for the first override of a key in `reasons`, or of a key below one."""
    for override in overrides:
        key = override.partition("=")[0].lstrip("+~")
        for inert, reason in reasons.items():
            if f"{key}.".startswith(f"{inert}."):
                raise InputError(f"{key} cannot act: {reason}")
