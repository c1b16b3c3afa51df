"""Completion of tables, whose rows are times or samples and whose columns are quantities."""

from lrtc.priors.table.ensemble import complete_table
from lrtc.priors.table.period import find_period

__all__ = ["complete_table", "find_period"]
