"""Finds out whose code each artifact holds, for the manifest and the bill of materials."""
