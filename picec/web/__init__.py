"""The pages: the painter and the user study, served on 127.0.0.1."""
