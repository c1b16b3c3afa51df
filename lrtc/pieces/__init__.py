"""Completion piece by piece, for data larger than memory. Nothing here imports torch."""
