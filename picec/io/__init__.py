"""Users' image and mask files. Nothing here imports torch."""
