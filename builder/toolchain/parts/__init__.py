"""The parts that an image is made of. Each is fetched when a build first needs it."""
