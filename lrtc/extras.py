"""The libraries that are not installed unless asked for."""

from collections.abc import Iterator
from contextlib import contextmanager

from picec.errors import InputError


@contextmanager
def needing_science() -> Iterator[None]:
    """For a block that imports pandas, xarray, Dask, netCDF4 or openpyxl."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"this needs {error.name}, which comes with the extra `science`: "
            "in a clone, pip install '.[science]'"
        ) from error
