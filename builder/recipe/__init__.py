"""Recipes: from the bytes of a YAML file to validated, frozen values."""
