"""Linear transforms, thresholding and tiling of tensors (bands, height, width)."""
