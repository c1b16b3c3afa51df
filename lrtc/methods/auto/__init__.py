"""`auto`: the blend of candidates that restores held-out entries best."""
