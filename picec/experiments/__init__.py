"""What the Hydra apps share: launching, sweeps, W&B, tables and charts."""
