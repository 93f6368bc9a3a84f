"""Static checks on an artifact, whoever built it. None of them needs an engine."""
