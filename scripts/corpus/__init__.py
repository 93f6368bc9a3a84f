"""Exports the corpus of docs/corpus.md with today's tools. `make corpus` runs it."""
