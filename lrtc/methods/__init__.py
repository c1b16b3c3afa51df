"""The methods that `--method` names."""
