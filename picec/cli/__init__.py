"""The `picec` command."""
