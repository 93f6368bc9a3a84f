"""The commands: options in, results out. Each imports the rest late, to start quickly."""
