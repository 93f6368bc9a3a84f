"""Static checks on what is inside an artifact. None of them needs an engine."""
