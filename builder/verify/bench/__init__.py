"""Times the models, on the engine's machine or on a board."""
