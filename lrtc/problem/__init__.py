"""From a user's array to the masked tensor that the methods complete."""
