"""Checks a finished file, whoever built it: audits it, runs models on it and times them."""
