"""Filling holes and lost frames of a video with what other frames saw, in NumPy and OpenCV."""
