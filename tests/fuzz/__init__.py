"""Feeds mutated files to the command. `python -m fuzz --help` says how to run it."""
