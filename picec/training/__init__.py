"""Training on PyTorch Lightning. Only `app` knows Hydra."""
