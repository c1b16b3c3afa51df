"""The networks that tensor completion plugs in, and their weight files."""
