"""Photos as training and validation examples."""
