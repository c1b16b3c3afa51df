"""Which columns of a table are measurements."""

import logging
import re

import numpy as np

log = logging.getLogger(__name__)

IDENTIFIER = re.compile(
    r"(.* )?(id|key|code|zip|postcode|plz|nr|serial|sku)|id .*|index|row|#|unnamed 0"
)
CALENDAR = re.compile(r"year|yr|quarter|month|week|weekday|day|doy|hour|minute|second|jahr|monat")
CLOCK = re.compile(r"(.* )?(time|timestamp|date|datetime|epoch|t|zeit|datum)( .*)?")


def is_measurement(name: object, values: np.ndarray, first: bool = False) -> bool:
    """Whether a column of numbers, with NaN in its gaps, is more than a label of the rows.

    Its name and its values must both say otherwise: a reaction time is a measurement.
    """
    seen = values[~np.isnan(values)]
    words = _words(name)
    steps, whole = np.diff(seen), bool((seen == np.round(seen)).all())
    # A clock may start again, for the next station or run.
    one_way = max((steps >= 0).sum(), (steps <= 0).sum()) >= 0.9 * len(steps)
    counts_rows = first and len(seen) > 4 and not np.ptp(seen - np.flatnonzero(~np.isnan(values)))
    if not len(seen):
        reason = "it is empty"
    elif whole and (IDENTIFIER.fullmatch(words) or (counts_rows and name != 0)):
        reason = "it looks like an identifier"
    elif (CALENDAR.fullmatch(words) and (whole or one_way)) or (CLOCK.fullmatch(words) and one_way):
        reason = "it looks like a time"
    else:
        return True
    if len(seen) < len(values):
        log.warning("the column %r is left as it is, since %s", name, reason)
    return False


def names_a_time(name: object) -> bool:
    return bool(CALENDAR.fullmatch(words := _words(name)) or CLOCK.fullmatch(words))


def _words(name: object) -> str:
    """In lower case, with spaces between: PatientID and patient_id are the same."""
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", str(name))
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))
