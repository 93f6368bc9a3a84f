"""How fast the models run, on the engine's machine or on a board."""
