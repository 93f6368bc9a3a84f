"""Users store these files, so every later release must be able to read them."""
