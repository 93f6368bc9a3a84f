"""Decides what to build, and in how much memory, with no engine and no network."""
