"""Inpainters and denoisers, as the solvers see them."""
