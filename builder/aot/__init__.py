"""Models that XLA has compiled ahead of time."""
