"""Inpainting pictures of any size and type with a trained model."""
