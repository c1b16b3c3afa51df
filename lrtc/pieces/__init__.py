"""Completion piece by piece, for data larger than memory."""
